//! Objects as the API server gives them, without the parts that `why` has no use for.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::{
        autoscaling::v2::{
            HorizontalPodAutoscaler, HorizontalPodAutoscalerSpec, HorizontalPodAutoscalerStatus,
        },
        batch::v1::{Job, JobStatus},
        core::v1::{Pod, PodStatus},
    },
    apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta, Time},
};
use kube::api::ListParams;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use super::state::Workload;
use crate::engine::{
    failure::Conditions,
    model::{Key, Kind},
};

pub const JOB_LABEL: &str = "scaledjob.keda.sh/name";

#[derive(Deserialize)]
pub struct Stored<Spec, Status> {
    pub metadata: Metadata,
    pub spec: Option<Spec>,
    pub status: Option<Status>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub namespace: String,
    pub uid: Option<String>,
    pub labels: BTreeMap<String, String>,
    annotations: Option<BTreeMap<String, String>>,
    creation_timestamp: Option<Time>,
    deletion_timestamp: Option<Time>,
}

impl Metadata {
    pub fn key(&self, kind: &Kind) -> Key {
        Key::new(kind.clone(), &*self.namespace, &*self.name)
    }
}

impl From<Metadata> for ObjectMeta {
    fn from(metadata: Metadata) -> Self {
        Self {
            name: Some(metadata.name),
            namespace: Some(metadata.namespace),
            uid: metadata.uid,
            labels: Some(metadata.labels),
            annotations: metadata.annotations,
            creation_timestamp: metadata.creation_timestamp,
            deletion_timestamp: metadata.deletion_timestamp,
            ..Self::default()
        }
    }
}

pub type StoredHpa = Stored<HorizontalPodAutoscalerSpec, HorizontalPodAutoscalerStatus>;
pub type StoredPod = Stored<IgnoredAny, PodStatus>;
pub type StoredJob = Stored<IgnoredAny, JobStatus>;
/// Of any kind, so nothing is known of its types.
pub type StoredWorkload = Stored<Scalable, Value>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scalable {
    replicas: Value,
    selector: Value,
}

impl From<StoredHpa> for HorizontalPodAutoscaler {
    fn from(Stored { spec, status, .. }: StoredHpa) -> Self {
        Self {
            spec,
            status,
            ..Self::default()
        }
    }
}

impl From<StoredPod> for Pod {
    fn from(
        Stored {
            metadata, status, ..
        }: StoredPod,
    ) -> Self {
        Self {
            metadata: metadata.into(),
            spec: None,
            status,
        }
    }
}

impl From<StoredJob> for Job {
    fn from(
        Stored {
            metadata, status, ..
        }: StoredJob,
    ) -> Self {
        Self {
            metadata: metadata.into(),
            spec: None,
            status,
        }
    }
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

    /// As yet without its pods and Events. A Deployment or StatefulSet is its own `scale`.
    pub fn workload(&self, key: Key, scale: &Self) -> Workload {
        let count = |json| i32::deserialize(json).ok();
        // A count of zero is left out, but so is all of the status until a controller has been there.
        let status = self.status.as_ref().and_then(Value::as_object);
        let has_status = status.is_some_and(|status| status.values().any(|value| value != 0));
        let has_ready_count = has_status && is_standard(&key.kind);
        Workload {
            key,
            desired: scale.replicas().unwrap_or(0),
            existing: count(scale.status("replicas")).or(has_status.then_some(0)),
            ready: count(self.status("readyReplicas")).or(has_ready_count.then_some(0)),
            conditions: self.conditions(),
            pods: Vec::new(),
            events: Vec::new(),
        }
    }
}

pub fn is_standard(kind: &Kind) -> bool {
    matches!(kind, Kind::Deployment | Kind::StatefulSet)
}
