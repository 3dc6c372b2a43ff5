//! What an object asks of KEDA and the HPA, with their defaults, as one version of KEDA reads it.

use std::rc::Rc;

use super::{Seconds, ask::MetricType, cron::Window, hpa::Behavior, jobs::Strategy};
use crate::engine::{
    catalog::Metric,
    formula::Formula,
    model::{Kind, MetadataKey, Scaled},
    resolve::{self, Resolved},
    version::Version,
    wording::quoted,
};

#[derive(Clone)]
pub struct Settings<'a> {
    pub version: Version,
    pub minimum: i32,
    pub maximum: i32,
    pub idle: Option<i32>,
    pub polling_interval: Seconds,
    pub cooldown: Seconds,
    pub initial_cooldown: Seconds,
    /// In the object's order.
    pub triggers: Vec<Trigger<'a>>,
    pub modifiers: Option<Modifiers<'a>>,
    /// `None` also where KEDA ignores the one that is written.
    pub fallback: Option<Fallback>,
    /// The count of the one that is written. A poll looks at it even where the fallback is ignored.
    pub(super) written_fallback: Option<i32>,
    pub pause: Pause,
    /// `Some` for a ScaledJob.
    pub jobs: Option<Strategy>,
    pub(super) behavior: Behavior,
}

#[derive(Clone)]
pub struct Trigger<'a> {
    /// Its `name`, which may be empty.
    pub name: &'a str,
    pub scaler: &'a str,
    /// What a scenario calls it: its name, its type if that is unique, or else `triggers[N]`.
    pub label: String,
    pub source: Source,
    pub metric_type: MetricType,
    pub metric: Metric,
    pub(super) is_cached: bool,
}

#[derive(Clone, PartialEq)]
pub enum Source {
    /// KEDA asks another system.
    External,
    /// cpu or memory, which the HPA reads itself.
    Resource,
    Cron(Box<Window>),
}

#[derive(Clone)]
pub struct Modifiers<'a> {
    pub text: &'a str,
    pub formula: Rc<Formula<'a>>,
    pub target: f64,
    pub activation: f64,
    pub metric_type: MetricType,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fallback {
    pub threshold: i32,
    pub replicas: i32,
    pub behavior: FallbackBehavior,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FallbackBehavior {
    Static,
    Current,
    CurrentIfHigher,
    CurrentIfLower,
    /// The formula reads the trigger as `nil`.
    ScalingModifiers,
}

/// KEDA's annotations.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pause {
    pub is_on: bool,
    /// `paused-replicas` pauses too, even if it is no number.
    pub has_count: bool,
    pub replicas: Option<i32>,
    pub scale_in: bool,
    pub scale_out: bool,
    pub forces_activation: bool,
}

/// Why an object cannot be simulated.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unmodelled {
    #[error("it is no ScaledObject or ScaledJob that can be read")]
    Unreadable,
    #[error("{0} is filled in later")]
    Placeholder(String),
    #[error("its replica counts are out of order")]
    Counts,
    #[error("it has no trigger")]
    NoTrigger,
    #[error(
        "its formula is invalid, or uses a part of the language that scaleguard does not follow"
    )]
    Formula,
    #[error("the schedule of {} cannot be read", quoted(.0))]
    Schedule(String),
}

impl<'a> Settings<'a> {
    pub fn of(resolved: &Resolved<'a>) -> Result<Self, Unmodelled> {
        let (object, version) = (resolved.object, resolved.keda.version);
        let scaled = resolved.scaled().ok_or(Unmodelled::Unreadable)?;
        if let Some(path) = object.unknown_scaling_field() {
            return Err(Unmodelled::Placeholder(path.to_string()));
        }
        let is_job = object.key.kind == Kind::ScaledJob;
        let (minimum, maximum) = (scaled.minimum(), scaled.maximum());
        let idle = scaled.idle_replica_count.filter(|_| !is_job);
        let is_ordered =
            minimum.max(1) <= maximum && idle.is_none_or(|idle| (0..minimum).contains(&idle));
        if minimum < 0 || maximum < 0 || !(is_job || is_ordered) {
            return Err(Unmodelled::Counts);
        }
        let triggers = resolved.triggers.iter();
        let triggers = triggers.map(|trigger| Trigger::of(trigger, scaled, version));
        let triggers = triggers.collect::<Result<Vec<_>, _>>()?;
        if triggers.is_empty() {
            return Err(Unmodelled::NoTrigger);
        }
        let pause = Pause::of(|key| object.known_metadata.get(key), is_job, version);
        let initial_cooldown = scaled
            .initial_cooldown_period
            .filter(|_| version >= Version::v2(14));
        Ok(Self {
            version,
            minimum: minimum.min(maximum),
            maximum,
            idle,
            polling_interval: scaled.polling_interval.unwrap_or(30).max(1).into(),
            cooldown: scaled.cooldown().into(),
            initial_cooldown: initial_cooldown.unwrap_or(0).max(0).into(),
            modifiers: Modifiers::of(scaled, &triggers)?,
            triggers,
            fallback: Fallback::of(scaled, version),
            written_fallback: scaled.fallback.as_ref().map(|written| written.replicas),
            pause,
            jobs: is_job.then(|| Strategy::of(scaled, version)),
            behavior: Behavior::of(scaled.behavior(), pause.scale_out, pause.scale_in),
        })
    }

    /// The count with no trigger active.
    pub fn resting(&self) -> i32 {
        self.idle.unwrap_or(self.minimum)
    }

    /// The least that the HPA sets.
    pub fn least_awake(&self) -> i32 {
        self.minimum.max(1)
    }

    /// Whether KEDA itself lowers the count once no trigger is active.
    pub fn sleeps(&self) -> bool {
        self.resting() < self.least_awake() && !self.has_only_resources()
    }

    pub(super) fn has_only_resources(&self) -> bool {
        (self.triggers.iter()).all(|trigger| trigger.source == Source::Resource)
    }

    /// Whether the formula takes the place of this trigger's own target.
    pub fn feeds_formula(&self, trigger: &Trigger) -> bool {
        self.modifiers.is_some() && trigger.source != Source::Resource
    }
}

impl<'a> Trigger<'a> {
    fn of(
        trigger: &resolve::Trigger<'a>,
        scaled: &Scaled,
        version: Version,
    ) -> Result<Self, Unmodelled> {
        let spec = trigger.spec;
        let mut alike = scaled.triggers.iter().filter(|other| {
            other.name == spec.scaler || (other.name.is_empty() && other.scaler == spec.scaler)
        });
        let label = match spec.name.is_empty() {
            false => spec.name.to_string(),
            true if alike.nth(1).is_none() => spec.scaler.to_string(),
            true => format!("triggers[{}]", trigger.index),
        };
        let source = match Window::of(spec) {
            Some(window) => Source::Cron(window.into()),
            None if spec.scaler == "cron" => return Err(Unmodelled::Schedule(label)),
            None if spec.is_resource() => Source::Resource,
            None => Source::External,
        };
        Ok(Self {
            name: &spec.name,
            scaler: &spec.scaler,
            label,
            metric_type: match source {
                Source::Resource => MetricType::Resource,
                _ => metric_type(&spec.metric_type),
            },
            source,
            metric: trigger.metric(version),
            is_cached: spec.use_cached_metrics,
        })
    }

    pub fn window(&self) -> Option<&Window> {
        match &self.source {
            Source::Cron(window) => Some(window),
            _ => None,
        }
    }
}

fn metric_type(name: &str) -> MetricType {
    match name {
        "Value" => MetricType::Value,
        _ => MetricType::AverageValue,
    }
}

impl<'a> Modifiers<'a> {
    fn of(scaled: &'a Scaled, triggers: &[Trigger]) -> Result<Option<Self>, Unmodelled> {
        let Some(written) = scaled.modifiers() else {
            return Ok(None);
        };
        let is_readable = |name: &&str| {
            let mut triggers = triggers.iter();
            triggers.any(|trigger| trigger.name == *name && trigger.source != Source::Resource)
        };
        let read = || {
            let formula = Formula::parse(&written.formula).ok()?;
            formula.evaluate(&|_| Some(1.0)).ok()?;
            let activation = Some(&written.activation_target).filter(|text| !text.is_empty());
            formula.variables.iter().all(is_readable).then_some(Self {
                text: &written.formula,
                formula: formula.into(),
                target: written
                    .target
                    .parse()
                    .ok()
                    .filter(|target| *target >= 1e-3)?,
                activation: activation.map_or(Some(0.0), |text| text.parse().ok())?,
                metric_type: metric_type(&written.metric_type),
            })
        };
        read().map(Some).ok_or(Unmodelled::Formula)
    }
}

impl Fallback {
    fn of(scaled: &Scaled, version: Version) -> Option<Self> {
        let written = scaled.fallback.as_ref()?;
        let has_whole_target =
            (scaled.modifiers()).is_none_or(|it| it.target.parse::<i64>().is_ok());
        let is_valid = written.failure_threshold >= 0 && written.replicas >= 0 && has_whole_target;
        is_valid.then(|| Self {
            threshold: written.failure_threshold,
            replicas: written.replicas,
            behavior: match written.behavior.as_str() {
                _ if version < Version::v2(17) => FallbackBehavior::Static,
                "currentReplicas" => FallbackBehavior::Current,
                "currentReplicasIfHigher" => FallbackBehavior::CurrentIfHigher,
                "currentReplicasIfLower" => FallbackBehavior::CurrentIfLower,
                "scalingModifiers" if version >= Version::v2(20) => {
                    FallbackBehavior::ScalingModifiers
                }
                _ => FallbackBehavior::Static,
            },
        })
    }
}

impl Pause {
    /// Whether KEDA neither polls nor keeps an HPA.
    pub fn is_paused(&self) -> bool {
        self.is_on || self.has_count
    }

    pub fn of<'t>(
        annotation: impl Fn(MetadataKey) -> Option<&'t str>,
        is_job: bool,
        version: Version,
    ) -> Self {
        // KEDA takes any value for true that Go does not read as false.
        let is_false = |value| matches!(value, "0" | "f" | "F" | "false" | "FALSE" | "False");
        let is_on = |key| annotation(key).is_some_and(|value| !is_false(value));
        let one_way = |key| !is_job && version >= Version::v2(18) && is_on(key);
        let replicas = annotation(MetadataKey::PausedReplicas).filter(|_| !is_job);
        let ignores_value = version < Version::v2(13) && annotation(MetadataKey::Paused).is_some();
        Self {
            is_on: ignores_value || is_on(MetadataKey::Paused),
            has_count: replicas.is_some(),
            replicas: replicas
                .and_then(|text| text.parse().ok())
                .filter(|count| *count >= 0),
            scale_in: one_way(MetadataKey::PausedScaleIn),
            scale_out: one_way(MetadataKey::PausedScaleOut),
            forces_activation: one_way(MetadataKey::ForceActivation),
        }
    }
}
