//! Which kinds are cached, and in which namespaces.

use super::cache::Collection;
use crate::engine::model::{Kind, Text};

/// Past this many namespaces, one list of them all is cheaper.
pub(super) const MOST_NAMESPACES: usize = 16;
/// The kinds that rules look up beside a scaled object.
const NEARBY: [Kind; 6] = [
    Kind::ScaledObject,
    Kind::ScaledJob,
    Kind::TriggerAuthentication,
    Kind::StatefulSet,
    Kind::Hpa,
    Kind::LimitRange,
];
/// The kinds that they look up in KEDA's namespace too, as they do the producers of Secrets.
const ALSO_AT_KEDA: [Kind; 4] = [
    Kind::Deployment,
    Kind::Secret,
    Kind::ConfigMap,
    Kind::ServiceAccount,
];
const CLUSTER_WIDE: [Kind; 3] = [
    Kind::ClusterTriggerAuthentication,
    Kind::Namespace,
    Kind::ApiService,
];

/// The namespaces to watch.
pub struct Scope {
    /// Empty for all.
    pub namespaces: Vec<Text>,
    pub keda_namespace: Text,
}

impl Scope {
    pub(super) fn collections(&self, kind: &Kind) -> Vec<Collection> {
        let mut namespaces: Vec<_> = match kind {
            _ if self.namespaces.is_empty() || !kind.is_namespaced() => vec![None],
            Kind::Pod => vec![Some(self.keda_namespace.clone())],
            _ => {
                let at_keda = !NEARBY.contains(kind);
                self.namespaces
                    .iter()
                    .chain(at_keda.then_some(&self.keda_namespace))
                    .cloned()
                    .map(Some)
                    .collect()
            }
        };
        namespaces.sort();
        namespaces.dedup();
        namespaces
            .into_iter()
            .map(|namespace| Collection {
                kind: kind.clone(),
                namespace,
            })
            .collect()
    }
}

pub(super) fn built_in_kinds() -> impl Iterator<Item = Kind> {
    NEARBY
        .into_iter()
        .chain(ALSO_AT_KEDA)
        .chain(CLUSTER_WIDE)
        .chain([Kind::Pod])
}
