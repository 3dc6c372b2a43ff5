//! What identifies an object.

use std::{fmt, sync::Arc};

use super::Text;
use crate::engine::wording::quoted;

/// A kind of object, whatever its API version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    ScaledObject,
    ScaledJob,
    TriggerAuthentication,
    ClusterTriggerAuthentication,
    Deployment,
    StatefulSet,
    Hpa,
    Secret,
    ConfigMap,
    ServiceAccount,
    LimitRange,
    Namespace,
    Pod,
    ApiService,
    Definition,
    SecretProviderClass,
    /// A group and a kind that matter only as a scale target, or as a producer of Secrets.
    Other(Arc<(Text, Text)>),
    /// The same without a namespace, as the table of producers may say.
    ClusterScoped(Arc<(Text, Text)>),
}

static NAMES: [(Kind, &str, &str); 16] = [
    (Kind::ScaledObject, "keda.sh", "ScaledObject"),
    (Kind::ScaledJob, "keda.sh", "ScaledJob"),
    (
        Kind::TriggerAuthentication,
        "keda.sh",
        "TriggerAuthentication",
    ),
    (
        Kind::ClusterTriggerAuthentication,
        "keda.sh",
        "ClusterTriggerAuthentication",
    ),
    (Kind::Deployment, "apps", "Deployment"),
    (Kind::StatefulSet, "apps", "StatefulSet"),
    (Kind::Hpa, "autoscaling", "HorizontalPodAutoscaler"),
    (Kind::Secret, "", "Secret"),
    (Kind::ConfigMap, "", "ConfigMap"),
    (Kind::ServiceAccount, "", "ServiceAccount"),
    (Kind::LimitRange, "", "LimitRange"),
    (Kind::Namespace, "", "Namespace"),
    (Kind::Pod, "", "Pod"),
    (Kind::ApiService, "apiregistration.k8s.io", "APIService"),
    (
        Kind::Definition,
        "apiextensions.k8s.io",
        "CustomResourceDefinition",
    ),
    (
        Kind::SecretProviderClass,
        "secrets-store.csi.x-k8s.io",
        "SecretProviderClass",
    ),
];

impl Kind {
    /// The kinds that rules judge.
    pub const KEDA: [Self; 4] = [
        Self::ScaledObject,
        Self::ScaledJob,
        Self::TriggerAuthentication,
        Self::ClusterTriggerAuthentication,
    ];

    /// From an object's `apiVersion` and `kind`.
    pub fn of(api_version: &str, kind: &str) -> Self {
        Self::in_group(
            api_version.split_once('/').map_or("", |(group, _)| group),
            kind,
        )
    }

    pub fn in_group(group: &str, kind: &str) -> Self {
        match NAMES
            .iter()
            .find(|entry| (entry.2, entry.1) == (kind, group))
        {
            Some((known, ..)) => known.clone(),
            None => Self::Other(Arc::new((group.into(), kind.into()))),
        }
    }

    fn names(&self) -> (&str, &str) {
        match self {
            Self::Other(names) | Self::ClusterScoped(names) => (&names.0, &names.1),
            _ => NAMES
                .iter()
                .find(|entry| entry.0 == *self)
                .map_or(("", ""), |entry| (entry.1, entry.2)),
        }
    }

    pub fn group(&self) -> &str {
        self.names().0
    }

    pub fn name(&self) -> &str {
        self.names().1
    }

    pub fn is_keda(&self) -> bool {
        Self::KEDA.contains(self)
    }

    /// Whether it is neither Kubernetes' nor KEDA's own, as far as rules know.
    pub(super) fn is_custom(&self) -> bool {
        matches!(
            self,
            Self::Other(_) | Self::ClusterScoped(_) | Self::SecretProviderClass
        )
    }

    pub fn is_authentication(&self) -> bool {
        matches!(
            self,
            Self::TriggerAuthentication | Self::ClusterTriggerAuthentication
        )
    }

    pub fn is_namespaced(&self) -> bool {
        !matches!(
            self,
            Self::ClusterTriggerAuthentication
                | Self::Namespace
                | Self::ApiService
                | Self::Definition
                | Self::ClusterScoped(_)
        )
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The name of another kind is a user's text.
        self.name()
            .chars()
            .take(63)
            .try_for_each(|c| write!(f, "{}", c.escape_debug()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub kind: Kind,
    /// Empty for a cluster-scoped kind.
    pub namespace: Text,
    pub name: Text,
}

impl Key {
    pub fn new(kind: Kind, namespace: impl Into<Text>, name: impl Into<Text>) -> Self {
        let namespace = if kind.is_namespaced() {
            namespace.into()
        } else {
            Text::default()
        };
        Self {
            kind,
            namespace,
            name: name.into(),
        }
    }

    /// As in `Secret "broker" in namespace "shop"`.
    pub fn in_full(&self) -> String {
        match self.namespace.as_str() {
            "" => self.to_string(),
            namespace => format!("{self} in namespace {}", quoted(namespace)),
        }
    }
}

/// As in `Secret "broker"`.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, quoted(&self.name))
    }
}
