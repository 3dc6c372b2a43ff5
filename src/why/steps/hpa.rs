//! The HPA, which sets every count but zero.

use jiff::SignedDuration;
use k8s_openapi::api::autoscaling::v2::HPAScalingRules;

use super::{leader, pause, wanted};
use crate::{
    engine::{
        failure::{Condition, HPA_CANNOT_SCALE, HPA_INACTIVE},
        model::MetadataKey,
        scaling::Tolerance,
        wording::listed,
        world::Lookup,
    },
    why::{
        cause::{Cause, ScalingState},
        readings::{self, TriggerValue, metrics},
        state::State,
        stored::Hpa,
        wording::{self, excerpt, number, replicas, span},
    },
};

pub const AT_MINIMUM: &str = "at-minimum";
pub const WITHIN_TOLERANCE: &str = "within-tolerance";
const BEHAVIOR: &str = "advanced.horizontalPodAutoscalerConfig.behavior";

pub fn causes(state: &State, readings: &[TriggerValue]) -> Vec<Cause> {
    if matches!(state.hpa, Lookup::Absent) {
        return vec![missing(state)];
    }
    let conditions = state.hpa_conditions();
    if let Some(unable) = conditions.when_false("AbleToScale") {
        return vec![Cause::of_failure(&HPA_CANNOT_SCALE, "", None).seen([cite(unable)])];
    }
    match conditions.when_false("ScalingActive") {
        // At zero the HPA rests, and its other conditions are stale.
        Some(off) if off.reason == "ScalingDisabled" => return Vec::from_iter(silent_api(state)),
        Some(off) => return vec![inactive(off).seen([cite(off)])],
        None => {}
    }
    let (Some(hpa), Some(current)) = (state.hpa(), state.replicas()) else {
        return Vec::new();
    };
    let limits = Limits {
        state,
        hpa,
        readings,
        current,
    };
    let stabilized = conditions.when_true("AbleToScale");
    let limited = conditions.when_true("ScalingLimited");
    let mut causes = Vec::from_iter(unread_metric(state, hpa));
    let bound = limits.bound(limited.map(|own| &*own.reason));
    causes.extend(bound.map(|cause| cause.seen(limited.map(cite))));
    causes.extend(stabilized.and_then(|own| Some(limits.window(own)?.seen([cite(own)]))));
    if causes.is_empty() {
        causes.extend(limits.tolerance());
    }
    causes
}

fn cite(condition: &Condition) -> String {
    wording::condition("the HPA", condition)
}

fn missing(state: &State) -> Cause {
    ScalingState::Broken.by(
        "hpa-missing",
        "its HPA does not exist, so it gets no further than its first replica",
        format!(
            "KEDA makes the HPA again at once, so see what stops it: {}",
            state.operator_log()
        ),
    )
}

fn inactive(condition: &Condition) -> Cause {
    match &*condition.reason {
        "FailedGetExternalMetric" | "HPAMetricsUnavailable" => no_external_metric(),
        "FailedGetResourceMetric" | "FailedGetContainerResourceMetric" => ScalingState::Broken.by(
            "hpa-metrics-unavailable",
            "the HPA cannot get the pods' cpu or memory use",
            if condition.message.contains("missing request") {
                "set that request on every container of the pods, injected sidecars too"
            } else {
                "see that metrics-server runs (`kubectl top pods`), and that the pods are ready"
            },
        ),
        "AmbiguousSelector" => ScalingState::Broken.by(
            "hpa-inactive",
            "the HPA has stopped, because another HPA selects the same pods",
            "delete the other HPA, or give each workload a selector that matches its own pods alone",
        ),
        "InvalidSelector" => ScalingState::Broken.by(
            "hpa-inactive",
            "the HPA has stopped, because the target's `scale` gives no selector for its pods",
            "set `labelSelectorPath` in the target's CustomResourceDefinition",
        ),
        _ => Cause::of_failure(&HPA_INACTIVE, "", None),
    }
}

/// An error of the operator's is a trigger's failure, so this is one on the way to the operator.
fn no_external_metric() -> Cause {
    ScalingState::Broken.by(
        "hpa-metrics-unavailable",
        "the HPA cannot get its metrics from KEDA's metrics API",
        "see that KEDA's metrics server runs and reaches the operator, and that the API server reaches it: `kubectl get apiservice v1beta1.external.metrics.k8s.io`",
    )
}

/// At zero replicas only `why` asks for a value. KEDA would wake the workload, and the HPA then fail.
fn silent_api(state: &State) -> Option<Cause> {
    let error = state
        .metrics
        .values()
        .find_map(|value| value.as_ref().err())?;
    Some(no_external_metric().seen([format!("that API answers: {}", excerpt(error))]))
}

/// With one metric missing, the HPA stays active only while the others do not ask for fewer.
fn unread_metric(state: &State, hpa: &Hpa) -> Option<Cause> {
    let unread = metrics(hpa).into_iter().find(|own| own.has_failed)?;
    let help = match unread.is_external {
        true => format!("the error is in {}", state.operator_log()),
        false => "see that metrics-server runs, and that every container has that request".into(),
    };
    let name = excerpt(unread.name);
    let message = format!("the HPA cannot get the metric {name}, so it will not scale down");
    let cause = ScalingState::Broken.by("hpa-metrics-unavailable", message, help);
    Some(cause.seen(["the HPA's status.currentMetrics has no value for it".into()]))
}

/// What keeps a working HPA from the count that the triggers ask for.
struct Limits<'a> {
    state: &'a State,
    hpa: &'a Hpa,
    readings: &'a [TriggerValue],
    current: i32,
}

impl Limits<'_> {
    fn bound(&self, reason: Option<&str>) -> Option<Cause> {
        let (asked, least) = (self.asked(), self.state.min_replicas());
        // While a window hides it, the HPA does not say that the minimum holds.
        let is_floored =
            self.current == least && wanted(self.readings).is_some_and(|count| count < least);
        match reason.or(is_floored.then_some("TooFewReplicas"))? {
            "TooManyReplicas" if let Some(cause) = self.runaway() => Some(cause),
            "TooManyReplicas" => Some(ScalingState::Limited.by(
                "at-maximum",
                format!("it is at its maximum of {}{asked}", replicas(self.state.max_replicas())),
                "raise `maxReplicaCount`, if the cluster and what the workload depends on can take more",
            )),
            // KEDA, not the HPA, takes the last step to zero.
            "TooFewReplicas" if self.state.idle_replicas() > 0 || self.current > 1 => {
                let minimum = replicas(least);
                let help = match leader(self.readings).and_then(|own| own.multiplier) {
                    Some(0) => "get a pod ready: the HPA multiplies the trigger's ratio by the ready pods",
                    _ => "lower `minReplicaCount`, if it should run fewer",
                };
                Some(ScalingState::Healthy.by(
                    AT_MINIMUM,
                    format!("it is at its minimum of {minimum}{asked}"),
                    help,
                ))
            }
            "ScaleUpLimit" => self.policy(true),
            "ScaleDownLimit" => self.policy(false),
            _ => None,
        }
    }

    /// While a `Value` is above its target, each pass of the HPA multiplies the count.
    fn runaway(&self) -> Option<Cause> {
        let leader = leader(self.readings).filter(|own| own.multiplier.is_some())?;
        Some(ScalingState::Limited.by(
            "at-maximum",
            format!(
                "it is at its maximum of {}, and would reach any other while {} stays above its target",
                replicas(self.state.max_replicas()),
                leader.title
            ),
            "if more replicas do not lower that value, as with a total, use `metricType: AverageValue` and a target per replica",
        ))
    }

    fn policy(&self, up: bool) -> Option<Cause> {
        let (word, field, pause) = direction(up);
        // KEDA pauses a direction by disabling it, and the pause is reported.
        if pause::is_on(self.state, pause) {
            return None;
        }
        let (rules, asked) = (self.rules(up), self.asked());
        if rules.and_then(|rules| rules.select_policy.as_deref()) == Some("Disabled") {
            return Some(ScalingState::Limited.by(
                "scaling-disabled",
                format!("scaling {word} is disabled by the HPA's policy{asked}"),
                format!("remove `selectPolicy: Disabled` from `{BEHAVIOR}.{field}`"),
            ));
        }
        let policies = rules
            .into_iter()
            .flat_map(|rules| &rules.policies)
            .flatten();
        let rates = policies.map(|policy| {
            let unit = match (&*policy.type_, policy.value) {
                ("Percent", _) => "%",
                (_, 1) => " pod",
                _ => " pods",
            };
            format!("{}{unit} in {}s", policy.value, policy.period_seconds)
        });
        let rates = Some(listed(rates, "or")).filter(|rates| !rates.is_empty());
        let cause = ScalingState::Limited.by(
            "scaling-policy",
            format!("the HPA's policy limits how fast it scales {word}{asked}"),
            format!("wait, or allow larger steps in `{BEHAVIOR}.{field}.policies`"),
        );
        Some(cause.seen(rates.map(|rates| format!("a step may be {rates}"))))
    }

    fn window(&self, able: &Condition) -> Option<Cause> {
        let up = match &*able.reason {
            "ScaleUpStabilized" => true,
            "ScaleDownStabilized" => false,
            _ => return None,
        };
        // The HPA says so even where a bound would give the same count.
        let (least, most) = (self.state.min_replicas().max(1), self.state.max_replicas());
        let wanted = wanted(self.readings).unwrap_or(if up { most } else { least });
        let bounded = wanted.min(most).max(least);
        if (up && bounded <= self.current) || (!up && bounded >= self.current) {
            return None;
        }
        let (word, field, _) = direction(up);
        let seconds = self
            .rules(up)
            .and_then(|own| own.stabilization_window_seconds);
        let length = span(SignedDuration::from_secs(seconds.unwrap_or(300).into()));
        let seconds = seconds.map_or("by default 300".into(), |seconds| seconds.to_string());
        let cause = ScalingState::Limited.by(
            "stabilization-window",
            format!("the HPA's stabilization window delays scaling {word}{}", self.asked()),
            format!("wait, or shorten `{BEHAVIOR}.{field}.stabilizationWindowSeconds`, which is {seconds}"),
        );
        // The HPA keeps the times of its recommendations to itself.
        let (extreme, current) = (if up { "lowest" } else { "highest" }, self.current);
        let origin = format!(
            "the HPA goes by the {extreme} count asked for in the last {length}, so at this load {current} holds for at most that long"
        );
        let has_behavior = self
            .hpa
            .spec
            .as_ref()
            .is_some_and(|spec| spec.behavior.is_some());
        let revival = (!has_behavior && self.state.idle_replicas() == 0).then(|| {
            "without a `behavior`, it even climbs back to that count after a spell at zero".into()
        });
        Some(cause.seen([origin]).seen(revival))
    }

    fn tolerance(&self) -> Option<Cause> {
        let wanted = wanted(self.readings).filter(|&wanted| wanted != self.current)?;
        let leader = self
            .readings
            .iter()
            .find(|own| own.replicas == Some(wanted))?;
        let given = |up| readings::number(self.rules(up)?.tolerance.as_ref()?);
        let (ratio, tolerance) = (leader.ratio?, Tolerance::of(given(true), given(false)));
        let percent = |share: f64| number((share * 1000.0).round() / 10.0);
        let message = format!(
            "{} is {}% off its target, which is within the HPA's tolerance of {}%",
            leader.title,
            percent((ratio - 1.0).abs()),
            percent(if ratio > 1.0 {
                tolerance.up
            } else {
                tolerance.down
            })
        );
        let help = format!(
            "to react sooner, change the trigger's target, or set `tolerance` in `{BEHAVIOR}` where Kubernetes has it"
        );
        tolerance
            .covers(ratio)
            .then(|| ScalingState::Healthy.by(WITHIN_TOLERANCE, message, help))
    }

    /// The end of a sentence, if the count is known.
    fn asked(&self) -> String {
        let wanted = wanted(self.readings);
        wanted.map_or_else(String::new, |count| {
            format!(", and the triggers ask for {count}")
        })
    }

    fn rules(&self, up: bool) -> Option<&HPAScalingRules> {
        let behavior = self.hpa.spec.as_ref()?.behavior.as_ref()?;
        if up {
            &behavior.scale_up
        } else {
            &behavior.scale_down
        }
        .as_ref()
    }
}

/// Its word, its field of `behavior`, and the annotation that pauses it.
fn direction(up: bool) -> (&'static str, &'static str, MetadataKey) {
    match up {
        true => ("up", "scaleUp", MetadataKey::PausedScaleOut),
        false => ("down", "scaleDown", MetadataKey::PausedScaleIn),
    }
}
