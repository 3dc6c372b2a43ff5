//! What was read of one ScaledObject or ScaledJob and of all that stands between it and its pods.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::Value;

use super::stored::{Hpa, Job, JobStatus, Metadata, Pod, StoredWorkload, is_standard};
use crate::{
    cluster::Event,
    engine::{
        failure::{Condition, Conditions},
        finding::Finding,
        model::{self, Key, Kind, Object, Text},
        version::Version,
        world::Lookup,
    },
};

/// What could not be read is missing here, and named in `unchecked`.
pub struct State {
    pub now: Timestamp,
    pub key: Key,
    pub scaled: Scaled,
    pub version: Version,
    /// Every finding, whatever the configuration says: to silence a fault does not fix it.
    pub findings: Vec<Finding>,
    /// Those that the configuration leaves.
    pub reported: Vec<Finding>,
    /// The warnings on the object, newest first.
    pub events: Vec<Event>,
    pub operator: Option<Workload>,
    pub producers: Vec<SecretProducer>,
    pub hpa: Lookup<Hpa>,
    /// The metrics API's value or error, for each metric that the HPA does not read at present.
    pub metrics: BTreeMap<String, Result<f64, String>>,
    /// A request for one of those values got no answer at all.
    pub has_silent_operator: bool,
    pub target: Option<Workload>,
    pub jobs: Option<Jobs>,
    pub unchecked: Vec<String>,
}

/// A workload that exists, and that no ScaledObject targets.
pub struct NotScaled {
    pub workload: Key,
    /// A ScaledObject whose target has a similar name and does not exist, and that target.
    pub near: Option<(Key, Key)>,
    pub hpa: Option<Key>,
}

/// A ScaledObject or ScaledJob.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scaled {
    pub metadata: Metadata,
    pub spec: model::Scaled,
    pub status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub conditions: Conditions,
    /// By metric. KEDA keeps it only for an object with a `fallback`.
    health: BTreeMap<String, Health>,
    /// By metric.
    pub triggers_activity: BTreeMap<String, Activity>,
    pub last_active_time: Option<String>,
    pub hpa_name: Option<Text>,
    pub external_metric_names: Vec<String>,
}

impl Scaled {
    /// Each with its failures in a row. Once the `fallback` is removed, these stay as they were.
    pub fn failing_metrics(&self) -> impl Iterator<Item = (&str, u32)> {
        let health = self.status.health.iter();
        health
            .filter(|(_, health)| self.spec.fallback.is_some() && health.status == "Failing")
            .map(|(metric, health)| (metric.as_str(), health.number_of_failures))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Health {
    pub number_of_failures: u32,
    pub status: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Activity {
    pub is_active: bool,
}

/// Anything with replicas: the target, or KEDA's operator.
pub struct Workload {
    pub key: Key,
    /// `spec.replicas`.
    pub desired: i32,
    /// The pods that exist; `None` until its controller has reported.
    pub existing: Option<i32>,
    pub ready: Option<i32>,
    pub conditions: Conditions,
    pub pods: Vec<Pod>,
    /// Its warnings, newest first.
    pub events: Vec<Event>,
}

impl Workload {
    /// As yet without its pods and Events. A Deployment or StatefulSet is its own `scale`.
    pub fn new(key: Key, stored: &StoredWorkload, scale: &StoredWorkload) -> Self {
        let count = |json| i32::deserialize(json).ok();
        // A count of zero is left out, but so is all of the status until a controller has been there.
        let status = stored.status.as_ref().and_then(Value::as_object);
        let has_status = status.is_some_and(|status| status.values().any(|value| value != 0));
        let has_ready_count = has_status && is_standard(&key.kind);
        Self {
            key,
            desired: scale.replicas().unwrap_or(0),
            existing: count(scale.status("replicas")).or(has_status.then_some(0)),
            ready: count(stored.status("readyReplicas")).or(has_ready_count.then_some(0)),
            conditions: stored.conditions(),
            pods: Vec::new(),
            events: Vec::new(),
        }
    }
}

/// The Jobs of a ScaledJob.
#[derive(Default)]
pub struct Jobs {
    pub all: Vec<Job>,
    pub pods: Vec<Pod>,
    /// The warnings on Jobs, newest first.
    pub events: Vec<Event>,
}

impl Jobs {
    /// Those that KEDA counts as running.
    pub fn unfinished(&self) -> impl Iterator<Item = &Job> {
        let has_ended = |status: &JobStatus| {
            let mut ends = ["Complete", "Failed"].into_iter();
            ends.any(|end| status.conditions.when_true(end).is_some())
        };
        (self.all.iter()).filter(move |job| !job.status.as_ref().is_some_and(has_ended))
    }
}

/// An object that is to make one of the Secrets that KEDA needs.
pub struct SecretProducer {
    pub key: Key,
    pub secret: Key,
    pub secret_is_absent: bool,
    pub conditions: Conditions,
}

impl State {
    pub fn spec(&self) -> &model::Scaled {
        &self.scaled.spec
    }

    pub fn conditions(&self) -> &Conditions {
        &self.scaled.status.conditions
    }

    pub fn target_key(&self) -> Option<Key> {
        let target = self.spec().scale_target_ref.as_ref();
        Some(
            target
                .filter(|target| !target.name.is_empty())?
                .key(&self.key.namespace),
        )
    }

    pub fn hpa_name(&self, object: &Object) -> Option<Text> {
        self.scaled.status.hpa_name.clone().or(object.hpa_name())
    }

    pub fn is_job(&self) -> bool {
        self.key.kind == Kind::ScaledJob
    }

    pub fn min_replicas(&self) -> i32 {
        self.spec().min_replica_count.unwrap_or(0)
    }

    pub fn max_replicas(&self) -> i32 {
        // A ScaledJob's default comes on top of its minimum.
        let base = if self.is_job() {
            self.min_replicas()
        } else {
            0
        };
        (self.spec().max_replica_count).unwrap_or(base.saturating_add(100))
    }

    /// The count that KEDA sets while no trigger is active.
    pub fn idle_replicas(&self) -> i32 {
        (self.spec().idle_replica_count).unwrap_or(self.min_replicas())
    }

    /// The replicas that the target is set to, or the unfinished Jobs.
    pub fn replicas(&self) -> Option<i32> {
        let of_jobs = || self.jobs.as_ref()?.unfinished().count().try_into().ok();
        let of_hpa = || {
            let status = self.hpa()?.status.as_ref()?;
            let conditions = self.hpa_conditions();
            if conditions.when_false("AbleToScale").is_some() {
                return None;
            }
            let is_resting = conditions
                .0
                .iter()
                .any(|own| own.reason == "ScalingDisabled");
            // It leaves out a count of zero.
            status.current_replicas.or(is_resting.then_some(0))
        };
        let of_target = self.target.as_ref().map(|target| target.desired);
        of_target.or_else(of_jobs).or_else(of_hpa)
    }

    pub fn hpa(&self) -> Option<&Hpa> {
        match &self.hpa {
            Lookup::Found(hpa) => Some(hpa),
            _ => None,
        }
    }

    /// Of an HPA that could not be read, KEDA 2.20 has a copy of `ScalingActive`.
    pub fn hpa_conditions(&self) -> Conditions {
        if matches!(self.hpa, Lookup::Unknown(_)) {
            let copies = self
                .conditions()
                .0
                .iter()
                .filter(|own| own.name == "HPAActive" || own.reason == "HPAMetricsUnavailable");
            let renamed = copies.map(|copy| Condition {
                name: "ScalingActive".into(),
                ..copy.clone()
            });
            return Conditions(renamed.collect());
        }
        let statuses = self.hpa().into_iter().flat_map(|hpa| &hpa.status);
        let conditions = statuses.flat_map(|status| &status.conditions).flatten();
        let plain = conditions.cloned().map(|condition| Condition {
            name: condition.type_,
            status: condition.status,
            reason: condition.reason.unwrap_or_default(),
            message: condition.message.unwrap_or_default(),
        });
        Conditions(plain.collect())
    }

    pub fn age(&self, time: Timestamp) -> SignedDuration {
        self.now.duration_since(time)
    }

    /// How long ago something may have happened that happens at every poll.
    pub fn two_polls(&self) -> SignedDuration {
        let interval = self.spec().polling_interval.unwrap_or(30).max(30);
        SignedDuration::from_secs(2 * i64::from(interval))
    }

    /// The newest warning with this reason.
    pub fn event(&self, reason: &str) -> Option<&Event> {
        self.events.iter().find(|event| event.reason == reason)
    }
}

/// The position of the trigger that a metric such as `s0-rabbitmq-jobs` belongs to.
pub fn trigger_of(metric: &str) -> Option<usize> {
    metric.strip_prefix('s')?.split_once('-')?.0.parse().ok()
}
