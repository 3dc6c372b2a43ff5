//! Objects as the API server gives them, without the parts that `why` has no use for.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::{
        autoscaling::v2::{HorizontalPodAutoscalerSpec, HorizontalPodAutoscalerStatus},
        core::v1::{ContainerState, PodCondition},
    },
    apimachinery::pkg::apis::meta::v1::{LabelSelector, Time},
};
use kube::api::ListParams;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use crate::engine::{
    failure::Conditions,
    model::{Key, Kind},
};

pub const JOB_LABEL: &str = "scaledjob.keda.sh/name";

#[derive(Clone, Default, Deserialize)]
pub struct Stored<Spec, Status> {
    #[serde(default)]
    pub metadata: Metadata,
    pub spec: Option<Spec>,
    pub status: Option<Status>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub namespace: String,
    pub uid: Option<String>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub creation_timestamp: Option<Time>,
    pub deletion_timestamp: Option<Time>,
}

impl Metadata {
    pub fn key(&self, kind: &Kind) -> Key {
        Key::new(kind.clone(), &*self.namespace, &*self.name)
    }
}

pub type Hpa = Stored<HorizontalPodAutoscalerSpec, HorizontalPodAutoscalerStatus>;
pub type Pod = Stored<IgnoredAny, PodStatus>;
pub type Job = Stored<IgnoredAny, JobStatus>;
/// Of any kind, so nothing is known of its types.
pub type StoredWorkload = Stored<Scalable, Value>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scalable {
    replicas: Value,
    selector: Value,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodStatus {
    pub phase: Option<String>,
    pub conditions: Vec<PodCondition>,
    pub init_container_statuses: Vec<ContainerStatus>,
    pub container_statuses: Vec<ContainerStatus>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: String,
    pub state: ContainerState,
    pub last_state: ContainerState,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct JobStatus {
    pub active: i32,
    pub conditions: Conditions,
}

pub fn unfinished_pods() -> ListParams {
    ListParams::default().fields("status.phase!=Succeeded,status.phase!=Failed")
}

impl StoredWorkload {
    pub fn status(&self, field: &str) -> &Value {
        self.status
            .as_ref()
            .map_or(&Value::Null, |status| &status[field])
    }

    pub fn conditions(&self) -> Conditions {
        Conditions::deserialize(self.status("conditions")).unwrap_or_default()
    }

    pub fn replicas(&self) -> Option<i32> {
        i32::deserialize(&self.spec.as_ref()?.replicas).ok()
    }

    pub fn selector(&self) -> Option<LabelSelector> {
        let selector = LabelSelector::deserialize(&self.spec.as_ref()?.selector).ok()?;
        (selector != LabelSelector::default()).then_some(selector)
    }
}

pub fn is_standard(kind: &Kind) -> bool {
    matches!(kind, Kind::Deployment | Kind::StatefulSet)
}
