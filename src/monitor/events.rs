//! Events on stored objects, once across replicas.
//!
//! An Event's name is made from what it says, so the second replica to create it is refused.

use std::{fmt::Write, time::Duration};

use jiff::Timestamp;
use k8s_openapi::{
    api::core::v1::{Event, EventSource, ObjectReference},
    apimachinery::pkg::apis::meta::v1::Time,
};
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, ObjectMeta, PostParams};
use tracing::{info, warn};

use crate::{
    cluster::Cluster,
    engine::{
        finding::Finding,
        model::{Key, fingerprint},
    },
};

const LONGEST_MESSAGE: usize = 1000;
const TIMEOUT: Duration = Duration::from_secs(10);

pub struct Notice {
    pub is_warning: bool,
    /// Of the warning, which the Event that withdraws it shares.
    pub identity: u64,
    text: String,
}

impl Notice {
    /// Hints are left out: anyone who may read Events would see them.
    pub fn broken(faults: &[Finding], identity: u64) -> Self {
        let mut text = String::new();
        for fault in faults {
            let (path, message, help) = (&fault.path, &fault.message, &fault.help);
            _ = write!(text, "{path}: {message}; fix: {help} [{}]. ", fault.rule.id);
            if text.len() > LONGEST_MESSAGE {
                text.truncate(text.floor_char_boundary(LONGEST_MESSAGE));
                text.push('…');
                break;
            }
        }
        Self {
            is_warning: true,
            identity,
            text,
        }
    }

    /// Starts it with a sentence on how the object broke.
    pub fn after(mut self, cause: Option<&str>) -> Self {
        if let Some(cause) = cause.filter(|cause| !cause.is_empty()) {
            self.text = format!("{cause} {}", self.text);
        }
        self
    }

    pub fn fixed(identity: u64) -> Self {
        Self {
            is_warning: false,
            identity,
            text: "what scaleguard reported has been fixed".into(),
        }
    }
}

/// Whether the matter is settled: the Event exists, or trying again would not help.
pub async fn publish(cluster: &Cluster, key: &Key, notice: &Notice) -> bool {
    match tokio::time::timeout(TIMEOUT, create(cluster.client(), key, notice)).await {
        Ok(Ok(())) => {
            info!(
                object = key.in_full(),
                broken = notice.is_warning,
                "recorded an Event"
            );
            true
        }
        Ok(Err(kube::Error::Api(status))) if matches!(status.code, 404 | 409) => true,
        Ok(Err(kube::Error::Api(status))) => {
            warn!(
                object = key.in_full(),
                code = status.code,
                "cannot record an Event"
            );
            status.code == 403
        }
        Ok(Err(_)) | Err(_) => false,
    }
}

async fn create(client: &kube::Client, key: &Key, notice: &Notice) -> kube::Result<()> {
    // `kubectl describe` finds Events by uid, which is not worth caching for every object.
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(
        key.kind.group(),
        "v1alpha1",
        key.kind.name(),
    ));
    let objects: Api<DynamicObject> = match key.namespace.as_str() {
        "" => Api::all_with(client.clone(), &resource),
        namespace => Api::namespaced_with(client.clone(), namespace, &resource),
    };
    let ObjectMeta {
        name,
        namespace,
        uid,
        ..
    } = objects.get_metadata(&key.name).await?.metadata;

    let now = Some(Time(Timestamp::now()));
    let (kind, reason) = if notice.is_warning {
        ("Warning", "ScalingBroken")
    } else {
        ("Normal", "ScalingMended")
    };
    let event_name = format!(
        "scaleguard.{:016x}",
        fingerprint((&uid, notice.identity, reason))
    );
    let events = Api::namespaced(client.clone(), namespace.as_deref().unwrap_or("default"));
    let event = Event {
        metadata: ObjectMeta {
            name: Some(event_name),
            ..ObjectMeta::default()
        },
        involved_object: ObjectReference {
            api_version: Some(resource.api_version),
            kind: Some(resource.kind),
            namespace,
            name,
            uid,
            ..Default::default()
        },
        type_: Some(kind.into()),
        reason: Some(reason.into()),
        message: Some(notice.text.trim_end().into()),
        source: Some(EventSource {
            component: Some("scaleguard".into()),
            host: None,
        }),
        count: Some(1),
        first_timestamp: now.clone(),
        last_timestamp: now,
        ..Event::default()
    };
    events
        .create(&PostParams::default(), &event)
        .await
        .map(drop)
}
