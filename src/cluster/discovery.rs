//! Where each kind is served.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use http::StatusCode;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList};
use parking_lot::Mutex;

use super::api::{Api, Failure, Resource, group_path, is_name};
use crate::engine::model::{Kind, Text};

const REMEMBERED_FOR: Duration = Duration::from_secs(300);

/// A kind in each version that serves it, the preferred one first. Empty if it is not served.
pub type Versions = Arc<[Resource]>;

/// Remembers only the kinds that are served: a definition may arrive at any moment.
#[derive(Default)]
pub struct Discovery(Mutex<HashMap<Kind, (Instant, Versions)>>);

impl Discovery {
    /// What was learnt not long ago.
    pub fn known(&self, kind: &Kind) -> Option<Versions> {
        self.0
            .lock()
            .get(kind)
            .filter(|(expiry, _)| Instant::now() < *expiry)
            .map(|(_, versions)| versions.clone())
    }

    /// The preferred version.
    pub async fn resource(&self, api: &Api, kind: &Kind) -> Result<Resource, Failure> {
        if let Some(resource) = fixed(kind).or_else(|| self.known(kind)?.first().cloned()) {
            return Ok(resource);
        }
        self.discover(api, kind)
            .await?
            .first()
            .cloned()
            .ok_or(Failure::NOT_FOUND)
    }

    pub async fn discover(&self, api: &Api, kind: &Kind) -> Result<Versions, Failure> {
        let versions: Versions = match ask(api, kind).await {
            Err(failure) if failure.is(StatusCode::NOT_FOUND) => Arc::default(),
            answer => answer?.into(),
        };
        if versions.is_empty() {
            self.forget(kind);
        } else {
            self.0.lock().insert(
                kind.clone(),
                (Instant::now() + REMEMBERED_FOR, versions.clone()),
            );
        }
        Ok(versions)
    }

    /// For a kind that has stopped being served where it was.
    pub fn forget(&self, kind: &Kind) {
        self.0.lock().remove(kind);
    }
}

async fn ask(api: &Api, kind: &Kind) -> Result<Vec<Resource>, Failure> {
    let root = group_path(kind.group());
    let versions = match kind.group() {
        "" => vec!["v1".to_owned()],
        group if is_name(group) => api
            .read::<APIGroup>(&root)
            .await?
            .versions
            .into_iter()
            .map(|version| version.version)
            .collect(),
        _ => Vec::new(),
    };
    let mut found = Vec::new();
    for version in versions {
        let served = api
            .read::<APIResourceList>(&format!("{root}/{version}"))
            .await?
            .resources;
        if let Some(main) = served
            .iter()
            .find(|resource| resource.kind == kind.name() && !resource.name.contains('/'))
        {
            let scalable = served
                .iter()
                .any(|resource| resource.name.strip_suffix("/scale") == Some(&main.name));
            found.push(Resource {
                kind: kind.clone(),
                version: version.into(),
                plural: main.name.as_str().into(),
                scalable,
            });
        }
    }
    Ok(found)
}

/// The kinds that have one version in every supported cluster.
pub fn fixed(kind: &Kind) -> Option<Resource> {
    let (version, plural) = match kind {
        Kind::ScaledObject => ("v1alpha1", "scaledobjects"),
        Kind::ScaledJob => ("v1alpha1", "scaledjobs"),
        Kind::TriggerAuthentication => ("v1alpha1", "triggerauthentications"),
        Kind::ClusterTriggerAuthentication => ("v1alpha1", "clustertriggerauthentications"),
        Kind::Deployment => ("v1", "deployments"),
        Kind::StatefulSet => ("v1", "statefulsets"),
        Kind::Hpa => ("v2", "horizontalpodautoscalers"),
        Kind::Secret => ("v1", "secrets"),
        Kind::ConfigMap => ("v1", "configmaps"),
        Kind::ServiceAccount => ("v1", "serviceaccounts"),
        Kind::LimitRange => ("v1", "limitranges"),
        Kind::Namespace => ("v1", "namespaces"),
        Kind::Pod => ("v1", "pods"),
        Kind::ApiService => ("v1", "apiservices"),
        _ => return None,
    };
    let scalable = matches!(kind, Kind::Deployment | Kind::StatefulSet);
    Some(Resource {
        kind: kind.clone(),
        version: Text::new_static(version),
        plural: Text::new_static(plural),
        scalable,
    })
}
