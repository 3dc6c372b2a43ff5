//! Each trigger's present value against its target, and the count that follows.

use jiff::{Timestamp, Zoned};
use k8s_openapi::api::autoscaling::v2::{
    MetricSpec, MetricStatus, MetricTarget, MetricValueStatus,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::Serialize;

use super::{
    state::{State, trigger_of},
    stored::Hpa,
};
use crate::engine::{
    catalog::quantity,
    failure::is_from_operator,
    model::Trigger,
    scaling::{self, Demand, MetricType},
};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TriggerValue {
    /// `None` for the result of `scalingModifiers`.
    pub index: Option<usize>,
    #[serde(skip)]
    pub title: String,
    #[serde(rename = "type")]
    pub scaler: String,
    pub active: Option<bool>,
    /// The whole value, as the source has it. For cpu and memory, the average over the pods.
    pub value: Option<f64>,
    pub target: Option<f64>,
    pub metric_type: Option<String>,
    /// The count that this value asks for, before any bound or tolerance.
    pub replicas: Option<i32>,
    /// The value as the HPA weighs it: 1 is on target.
    #[serde(skip)]
    pub ratio: Option<f64>,
    #[serde(skip)]
    pub is_resource: bool,
    #[serde(skip)]
    pub feeds_formula: bool,
    /// The ready pods, where the HPA multiplies the ratio by them.
    #[serde(skip)]
    pub multiplier: Option<i32>,
    /// KEDA or the HPA reports that it cannot be read.
    pub fails: bool,
    pub window: Option<Window>,
}

/// The present window of a `cron` trigger, or else the next.
#[derive(Serialize)]
pub struct Window {
    /// `None` if it is open.
    #[serde(serialize_with = "opening")]
    pub start: Option<Zoned>,
    #[serde(serialize_with = "instant")]
    pub end: Zoned,
    pub replicas: Option<i32>,
}

fn instant<S: serde::Serializer>(time: &Zoned, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&time.timestamp().display_with_offset(time.offset()))
}

fn opening<S: serde::Serializer>(time: &Option<Zoned>, serializer: S) -> Result<S::Ok, S::Error> {
    match time {
        Some(time) => instant(time, serializer),
        None => serializer.serialize_none(),
    }
}

/// One of the HPA's metrics.
pub struct Metric<'a> {
    /// An external metric's name, or `cpu` or `memory`.
    pub name: &'a str,
    pub is_external: bool,
    target: &'a MetricTarget,
    /// `None` unless the HPA reads it at present.
    pub current: Option<&'a MetricValueStatus>,
    /// The HPA has tried to read it, and failed.
    pub has_failed: bool,
}

pub fn metrics(hpa: &Hpa) -> Vec<Metric<'_>> {
    // An HPA that has stopped keeps its last values, unless it has left a gap for one that failed.
    let has_gap = (hpa
        .status
        .iter()
        .flat_map(|status| &status.current_metrics)
        .flatten())
    .any(|status| status.type_.is_empty());
    let status = hpa.status.as_ref().filter(|status| {
        let mut conditions = status.conditions.iter().flatten();
        has_gap
            || !conditions.any(|found| found.type_ == "ScalingActive" && found.status == "False")
    });
    let statuses = status.and_then(|status| status.current_metrics.as_deref());
    let specs = hpa.spec.iter().flat_map(|spec| &spec.metrics).flatten();
    let metrics = specs.filter_map(|spec| {
        let (name, container, target) = identify(spec)?;
        let current = (statuses.into_iter().flatten().filter_map(current))
            .find(|found| (found.0, found.1) == (name, container));
        Some(Metric {
            name,
            is_external: spec.external.is_some(),
            target,
            has_failed: has_gap && current.is_none(),
            current: current
                .map(|(.., value)| value)
                .filter(|value| !is_overflow(value)),
        })
    });
    metrics.collect()
}

pub fn number(Quantity(text): &Quantity) -> Option<f64> {
    quantity(text)
}

/// While no pod exists, the HPA divides by zero and reports the end of its range.
fn is_overflow(value: &MetricValueStatus) -> bool {
    let average = value.average_value.as_ref().and_then(number);
    average.is_some_and(|average| average.abs() > 9e15)
}

/// A metric's name and container, with its target.
fn identify(spec: &MetricSpec) -> Option<(&str, &str, &MetricTarget)> {
    match (&spec.external, &spec.resource, &spec.container_resource) {
        (Some(source), ..) => Some((&source.metric.name, "", &source.target)),
        (_, Some(source), _) => Some((&source.name, "", &source.target)),
        (.., Some(source)) => Some((&source.name, &source.container, &source.target)),
        _ => None,
    }
}

fn current(status: &MetricStatus) -> Option<(&str, &str, &MetricValueStatus)> {
    match (
        &status.external,
        &status.resource,
        &status.container_resource,
    ) {
        (Some(source), ..) => Some((&source.metric.name, "", &source.current)),
        (_, Some(source), _) => Some((&source.name, "", &source.current)),
        (.., Some(source)) => Some((&source.name, &source.container, &source.current)),
        _ => None,
    }
}

pub fn readings(state: &State) -> Vec<TriggerValue> {
    let mut metrics = state.hpa().map(metrics).unwrap_or_default();
    let mut readings = Vec::new();
    for (index, trigger) in state.spec().triggers.iter().enumerate() {
        let is_own = |name: &str| trigger_of(name) == Some(index) || name == trigger.scaler;
        let mut activity = state.scaled.status.triggers_activity.iter();
        let mut reading = TriggerValue {
            index: Some(index),
            title: state.trigger_title(index),
            scaler: trigger.scaler.to_string(),
            active: activity.find_map(|(name, own)| is_own(name).then_some(own.is_active)),
            is_resource: trigger.is_resource(),
            window: window(trigger, state.now),
            ..TriggerValue::default()
        };
        if let Some(position) = metrics.iter().position(|metric| is_own(metric.name)) {
            reading.measure(&metrics.remove(position), state);
        }
        // KEDA shows a trigger that it cannot read as not active.
        if reading.value.is_none() && (reading.fails || state.conditions().unready().is_some()) {
            reading.active = reading
                .active
                .filter(|&is_active| is_active && !reading.fails);
        }
        readings.push(reading);
    }
    if let Some(metric) = metrics.iter().find(|left| left.name == "composite-metric") {
        let mut reading = TriggerValue {
            title: "the formula".into(),
            scaler: "scalingModifiers".into(),
            ..TriggerValue::default()
        };
        reading.measure(metric, state);
        // KEDA takes the formula's activity alone, and shows every trigger as inactive.
        for input in readings.iter_mut().filter(|input| !input.is_resource) {
            (input.active, input.feeds_formula) = (None, true);
        }
        readings.push(reading);
    }
    readings
}

impl TriggerValue {
    fn measure(&mut self, metric: &Metric, state: &State) {
        let Metric {
            target, current, ..
        } = metric;
        self.metric_type = Some(target.type_.clone());
        self.target = (target.average_value.as_ref().or(target.value.as_ref()))
            .and_then(number)
            .or(target.average_utilization.map(f64::from));
        // During a fallback the value is one that KEDA makes up.
        if (state.scaled.failing_metrics()).any(|(name, _)| name == metric.name) {
            self.fails = true;
            return;
        }

        let pods = measured_pods(state);
        let is_shared = metric.is_external && target.type_ == "AverageValue";
        let of_hpa = current.and_then(|current| match &*target.type_ {
            "Utilization" => current.average_utilization.map(f64::from),
            "Value" => number(current.value.as_ref()?),
            _ if is_shared => Some(total(number(current.average_value.as_ref()?)?, pods.into())),
            _ => number(current.average_value.as_ref()?),
        });
        self.value = of_hpa.or_else(|| state.metrics.get(metric.name)?.clone().ok());
        let error = state
            .metrics
            .get(metric.name)
            .and_then(|own| own.as_ref().err());
        self.fails = self.value.is_none()
            && (metric.has_failed || error.is_some_and(|error| is_from_operator(error)));
        let (Some(value), Some(target)) = (self.value, self.target.filter(|&target| target > 0.0))
        else {
            return;
        };
        let metric_type = if is_shared {
            MetricType::AverageValue
        } else {
            MetricType::Value
        };
        let demand = Demand {
            metric_type,
            value,
            target,
        };
        // At zero, KEDA first starts one pod.
        let ready = state
            .target
            .as_ref()
            .filter(|_| pods > 0)
            .and_then(|target| target.ready);
        let ready = ready.unwrap_or(pods.max(1));
        self.multiplier = (metric.is_external && !is_shared).then_some(ready);
        self.ratio = Some(demand.ratio(pods.max(1)));
        self.replicas = Some(demand.replicas(ready));
    }
}

/// The pods over which the HPA spread its values: those that exist, unless it has just rescaled.
fn measured_pods(state: &State) -> i32 {
    let status = state.hpa().and_then(|hpa| hpa.status.as_ref());
    let measured = status.and_then(|status| status.current_replicas);
    let is_steady = status.is_some_and(|status| measured == Some(status.desired_replicas));
    let target = (state.target.as_ref()).filter(|target| Some(target.desired) == measured);
    let existing = target.and_then(|target| target.existing);
    (existing
        .filter(|&count| is_steady && count > 0)
        .or(measured))
    .unwrap_or(0)
}

/// The HPA rounds an average up to a thousandth, so 10 over 3 pods would come back as 10.002. This
/// is the roundest total that has that average.
fn total(average: f64, pods: f64) -> f64 {
    let thousandths = (average * pods * 1000.0).round();
    let excess = [1000.0, 100.0, 10.0].map(|step| thousandths.rem_euclid(step));
    let excess = excess.into_iter().find(|&excess| excess < pods);
    (thousandths - excess.unwrap_or(0.0)) / 1000.0
}

fn window(trigger: &Trigger, now: Timestamp) -> Option<Window> {
    let window = scaling::Window::of(trigger)?;
    let position = window.at(now);
    Some(Window {
        start: position.next_start.filter(|_| !position.is_open),
        end: position.next_end?,
        replicas: Some(window.replicas),
    })
}
