//! The spec of a ScaledObject or ScaledJob.

use serde::Deserialize;

use super::job::Job;
use crate::engine::model::{
    Entries, FieldPath, Key, Kind, TargetRef, Text,
    values::{Scalar, texts},
};

/// The fields of both kinds; each leaves the other's unset.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Scaled {
    pub triggers: Box<[Trigger]>,
    pub min_replica_count: Option<i32>,
    pub max_replica_count: Option<i32>,
    pub idle_replica_count: Option<i32>,
    pub polling_interval: Option<i32>,
    pub cooldown_period: Option<i32>,
    pub initial_cooldown_period: Option<i32>,

    pub scale_target_ref: Option<TargetRef>,
    pub fallback: Option<Box<Fallback>>,
    advanced: Option<Box<Advanced>>,

    pub job_target_ref: Option<Box<Job>>,
    pub scaling_strategy: Option<Box<ScalingStrategy>>,
    env_source_container_name: Option<Box<Text>>,
    pub rollout_strategy: Option<Box<Text>>,
    pub rollout: Option<Box<Rollout>>,
}

impl Scaled {
    /// The container that triggers take their env from; `None` is the first.
    pub fn env_container(&self) -> Option<&Text> {
        match &self.scale_target_ref {
            Some(target) => Some(&target.env_source_container_name),
            None => self.env_source_container_name.as_deref(),
        }
        .filter(|name| !name.is_empty())
    }

    pub fn minimum(&self) -> i32 {
        self.min_replica_count.unwrap_or(0)
    }

    /// Whether it has no replica while no trigger is active.
    pub fn rests_at_zero(&self) -> bool {
        self.idle_replica_count.unwrap_or(self.minimum()) == 0
    }

    pub fn maximum(&self) -> i32 {
        self.max_replica_count.unwrap_or(100)
    }

    /// In seconds.
    pub fn cooldown(&self) -> i32 {
        self.cooldown_period.unwrap_or(300).max(0)
    }

    /// Whether KEDA itself lowers the count once no trigger is active.
    pub fn can_idle(&self) -> bool {
        self.minimum() <= 0 || self.idle_replica_count.is_some()
    }

    /// How a ScaledJob counts the Jobs to start. Empty for a ScaledObject.
    pub fn strategy(&self) -> &str {
        match self
            .scaling_strategy
            .as_ref()
            .map(|stated| stated.strategy.as_str())
        {
            Some(known @ ("custom" | "accurate" | "eager")) => known,
            _ if self.job_target_ref.is_some() => "default",
            _ => "",
        }
    }

    /// What becomes of a ScaledJob's running Jobs when it is edited. The deprecated field wins.
    pub fn rollout(&self) -> &str {
        let old = self
            .rollout_strategy
            .as_deref()
            .filter(|old| !old.is_empty());
        old.or(self.rollout.as_ref().map(|rollout| &rollout.strategy))
            .map_or("", Text::as_str)
    }

    pub fn has_only_resource_triggers(&self) -> bool {
        !self.triggers.is_empty() && self.triggers.iter().all(Trigger::is_resource)
    }

    /// Whether the target is of a kind whose pods are sure to be as its template says.
    pub fn has_standard_target(&self) -> bool {
        self.scale_target_ref
            .as_ref()
            .is_some_and(|target| matches!(target.kind(), Kind::Deployment | Kind::StatefulSet))
    }

    pub fn custom_hpa_name(&self) -> Option<&Text> {
        Some(
            &self
                .advanced
                .as_ref()?
                .horizontal_pod_autoscaler_config
                .name,
        )
        .filter(|name| !name.is_empty())
    }

    pub fn behavior(&self) -> Option<&Behavior> {
        let config = &self.advanced.as_ref()?.horizontal_pod_autoscaler_config;
        config.behavior.as_ref()
    }

    /// KEDA writes an empty `scalingModifiers` back to the object, and takes that for none.
    pub fn modifiers(&self) -> Option<&Modifiers> {
        Some(&self.advanced.as_ref()?.scaling_modifiers)
            .filter(|modifiers| **modifiers != Modifiers::default())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Trigger {
    #[serde(rename = "type")]
    pub scaler: Text,
    pub name: Text,
    #[serde(deserialize_with = "texts")]
    pub metadata: Entries<Text>,
    pub authentication_ref: Option<AuthenticationRef>,
    pub metric_type: Text,
    pub use_cached_metrics: bool,
}

impl Trigger {
    pub fn path(index: usize) -> FieldPath {
        FieldPath::of("spec.triggers").index(index)
    }

    /// cpu and memory are read by the HPA itself, not through KEDA.
    pub fn is_resource(&self) -> bool {
        matches!(self.scaler.as_str(), "cpu" | "memory")
    }

    /// Whether KEDA takes an empty result of its query for 0, and reports no error.
    pub fn reads_empty_as_zero(&self) -> bool {
        let setting = self.metadata.get("ignoreNullValues");
        matches!(self.scaler.as_str(), "prometheus" | "loki")
            && setting.is_none_or(|value| !value.eq_ignore_ascii_case("false"))
    }

    /// The authentication that the trigger names. KEDA takes an empty name for none.
    pub fn authentication(&self, namespace: &Text) -> Option<Key> {
        let reference = self
            .authentication_ref
            .as_ref()
            .filter(|reference| !reference.name.is_empty())?;
        let kind = match reference.kind {
            AuthenticationKind::Namespaced => Kind::TriggerAuthentication,
            AuthenticationKind::Cluster => Kind::ClusterTriggerAuthentication,
            AuthenticationKind::Invalid => return None,
        };
        Some(Key::new(kind, namespace.clone(), reference.name.clone()))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct AuthenticationRef {
    pub name: Text,
    pub kind: AuthenticationKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum AuthenticationKind {
    #[default]
    #[serde(rename = "TriggerAuthentication", alias = "")]
    Namespaced,
    #[serde(rename = "ClusterTriggerAuthentication")]
    Cluster,
    /// Older CRDs let any text through.
    #[serde(other)]
    Invalid,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Fallback {
    pub failure_threshold: i32,
    pub replicas: i32,
    pub behavior: Text,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScalingStrategy {
    pub strategy: Text,
    pub custom_scaling_running_job_percentage: Scalar,
    pub custom_scaling_queue_length_deduction: Option<i32>,
    pub multiple_scalers_calculation: Text,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Rollout {
    pub strategy: Text,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Advanced {
    horizontal_pod_autoscaler_config: HpaConfig,
    scaling_modifiers: Modifiers,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct HpaConfig {
    name: Text,
    behavior: Option<Behavior>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Behavior {
    pub scale_up: Option<Box<ScalingRules>>,
    pub scale_down: Option<Box<ScalingRules>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScalingRules {
    pub stabilization_window_seconds: Option<i32>,
    pub select_policy: Option<Text>,
    pub policies: Box<[ScalingPolicy]>,
    pub tolerance: Option<Scalar>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScalingPolicy {
    #[serde(rename = "type")]
    pub unit: Text,
    pub value: i32,
    pub period_seconds: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Modifiers {
    pub formula: Text,
    pub target: Text,
    pub activation_target: Text,
    pub metric_type: Text,
}
