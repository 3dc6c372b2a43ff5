//! The few labels and annotations that matter. The rest are skipped while parsing, among them the
//! last-applied annotation, which repeats a Secret's values.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};

use crate::engine::model::{Entries, FieldPath, Text, values::Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetadataKey {
    Mode,
    Ignore,
    Expects,
    Paused,
    PausedReplicas,
    PausedScaleIn,
    PausedScaleOut,
    ForceActivation,
    TransferHpa,
    HpaOwnership,
    HpaExcludedLabels,
    /// The ScaledObject that KEDA made an HPA for.
    MadeFor,
    HelmRelease,
    HelmNamespace,
    HelmHook,
    HelmHookDeletePolicy,
    HelmResourcePolicy,
    Flux,
    /// The namespace of a HelmRelease, where Flux keeps Helm's records by default.
    FluxHelmNamespace,
    ArgoCd,
    ArgoCdHook,
    /// Some other deploy tool keeps track of it.
    Tool,
    VeleroRestore,
    /// kube-downscaler sets its count by a schedule, unless it is excluded.
    Downscaler,
    DownscalerExcludes,
    AwsRole,
    AzureIdentity,
    /// A controller will add keys to this Secret or ConfigMap.
    FilledLater,
    /// Reflector copies it to the namespaces that these allow.
    ReflectionAllowed,
    ReflectionAllowedIn,
    ReflectionAuto,
    ReflectionAutoIn,
    ReflectionSelector,
    /// The replicator copies it to the namespaces with these names, or these labels.
    ReplicateTo,
    ReplicateToMatching,
    /// The 1Password operator makes a Secret of this name, from the item at this path.
    OnePasswordName,
    OnePasswordPath,
    AppName,
    AppVersion,
    /// The state of the release that one of Helm's own Secrets holds.
    ReleaseStatus,
    /// When Helm wrote that Secret, in seconds.
    ReleaseTime,
}

const NAMES: &[(&str, MetadataKey)] = &[
    ("scaleguard.io/mode", MetadataKey::Mode),
    ("scaleguard.io/ignore", MetadataKey::Ignore),
    ("scaleguard.io/expects", MetadataKey::Expects),
    ("autoscaling.keda.sh/paused", MetadataKey::Paused),
    (
        "autoscaling.keda.sh/paused-replicas",
        MetadataKey::PausedReplicas,
    ),
    (
        "autoscaling.keda.sh/paused-scale-in",
        MetadataKey::PausedScaleIn,
    ),
    (
        "autoscaling.keda.sh/paused-scale-out",
        MetadataKey::PausedScaleOut,
    ),
    (
        "autoscaling.keda.sh/force-activation",
        MetadataKey::ForceActivation,
    ),
    (
        "scaledobject.keda.sh/transfer-hpa-ownership",
        MetadataKey::TransferHpa,
    ),
    (
        "validations.keda.sh/hpa-ownership",
        MetadataKey::HpaOwnership,
    ),
    (
        "scaledobject.keda.sh/hpa-excluded-labels",
        MetadataKey::HpaExcludedLabels,
    ),
    ("scaledobject.keda.sh/name", MetadataKey::MadeFor),
    ("meta.helm.sh/release-name", MetadataKey::HelmRelease),
    ("meta.helm.sh/release-namespace", MetadataKey::HelmNamespace),
    ("helm.sh/hook", MetadataKey::HelmHook),
    ("helm.sh/resource-policy", MetadataKey::HelmResourcePolicy),
    ("kustomize.toolkit.fluxcd.io/name", MetadataKey::Flux),
    (
        "helm.toolkit.fluxcd.io/namespace",
        MetadataKey::FluxHelmNamespace,
    ),
    ("argocd.argoproj.io/tracking-id", MetadataKey::ArgoCd),
    ("argocd.argoproj.io/instance", MetadataKey::ArgoCd),
    ("velero.io/restore-name", MetadataKey::VeleroRestore),
    ("downscaler/uptime", MetadataKey::Downscaler),
    ("downscaler/downtime", MetadataKey::Downscaler),
    ("downscaler/downscale-period", MetadataKey::Downscaler),
    ("downscaler/upscale-period", MetadataKey::Downscaler),
    ("downscaler/force-downtime", MetadataKey::Downscaler),
    ("downscaler/exclude", MetadataKey::DownscalerExcludes),
    ("eks.amazonaws.com/role-arn", MetadataKey::AwsRole),
    ("azure.workload.identity/use", MetadataKey::AzureIdentity),
    (
        "kubernetes.io/service-account.name",
        MetadataKey::FilledLater,
    ),
    (
        "service.beta.openshift.io/inject-cabundle",
        MetadataKey::FilledLater,
    ),
    (
        "config.openshift.io/inject-trusted-cabundle",
        MetadataKey::FilledLater,
    ),
    (
        "reflector.v1.k8s.emberstack.com/reflects",
        MetadataKey::FilledLater,
    ),
    (
        "replicator.v1.mittwald.de/replicate-from",
        MetadataKey::FilledLater,
    ),
    (
        "secret-generator.v1.mittwald.de/autogenerate",
        MetadataKey::FilledLater,
    ),
    (
        "secret-generator.v1.mittwald.de/type",
        MetadataKey::FilledLater,
    ),
    (
        "reflector.v1.k8s.emberstack.com/reflection-allowed",
        MetadataKey::ReflectionAllowed,
    ),
    (
        "reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces",
        MetadataKey::ReflectionAllowedIn,
    ),
    (
        "reflector.v1.k8s.emberstack.com/reflection-auto-enabled",
        MetadataKey::ReflectionAuto,
    ),
    (
        "reflector.v1.k8s.emberstack.com/reflection-auto-namespaces",
        MetadataKey::ReflectionAutoIn,
    ),
    (
        "reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces-selector",
        MetadataKey::ReflectionSelector,
    ),
    (
        "reflector.v1.k8s.emberstack.com/reflection-auto-namespaces-selector",
        MetadataKey::ReflectionSelector,
    ),
    (
        "replicator.v1.mittwald.de/replicate-to",
        MetadataKey::ReplicateTo,
    ),
    (
        "replicator.v1.mittwald.de/replicate-to-matching",
        MetadataKey::ReplicateToMatching,
    ),
    (
        "operator.1password.io/item-name",
        MetadataKey::OnePasswordName,
    ),
    (
        "operator.1password.io/item-path",
        MetadataKey::OnePasswordPath,
    ),
    ("app.kubernetes.io/name", MetadataKey::AppName),
    ("app.kubernetes.io/version", MetadataKey::AppVersion),
    ("status", MetadataKey::ReleaseStatus),
    ("modifiedAt", MetadataKey::ReleaseTime),
    ("createdAt", MetadataKey::ReleaseTime),
    (
        "helm.sh/hook-delete-policy",
        MetadataKey::HelmHookDeletePolicy,
    ),
    ("argocd.argoproj.io/hook", MetadataKey::ArgoCdHook),
    ("app.kubernetes.io/managed-by", MetadataKey::Tool),
    ("kapp.k14s.io/app", MetadataKey::Tool),
    ("config.k8s.io/owning-inventory", MetadataKey::Tool),
    ("objectset.rio.cattle.io/hash", MetadataKey::Tool),
    ("applyset.kubernetes.io/part-of", MetadataKey::Tool),
];

impl MetadataKey {
    pub fn name(self) -> &'static str {
        NAMES
            .iter()
            .find(|(_, known)| *known == self)
            .map_or("", |(name, _)| name)
    }

    /// KEDA looks for these among the annotations alone.
    fn is_read_by_keda(self) -> bool {
        matches!(
            self,
            Self::Paused
                | Self::PausedReplicas
                | Self::PausedScaleIn
                | Self::PausedScaleOut
                | Self::ForceActivation
                | Self::TransferHpa
                | Self::HpaOwnership
                | Self::HpaExcludedLabels
                | Self::AwsRole
        )
    }

    pub fn annotation_path(self) -> FieldPath {
        FieldPath::of("metadata.annotations").key(self.name())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KnownMetadata(Box<[(MetadataKey, Text)]>);

impl KnownMetadata {
    pub fn get(&self, wanted: MetadataKey) -> Option<&str> {
        self.0
            .iter()
            .find(|(known, _)| *known == wanted)
            .map(|(_, value)| value.as_str())
    }

    pub fn has(&self, known: MetadataKey) -> bool {
        self.get(known).is_some()
    }

    /// The items of a comma-separated value.
    pub fn list(&self, known: MetadataKey) -> impl Iterator<Item = &str> {
        self.get(known)
            .unwrap_or_default()
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty())
    }

    /// The keys that `keep` accepts. Only a label sets the mode, since RBAC and policies that
    /// guard a namespace's labels seldom guard its annotations.
    pub fn of(
        labels: &Entries<Text>,
        annotations: Self,
        keep: impl Fn(MetadataKey) -> bool,
    ) -> Self {
        // In the table's order, since the first of two names for one key counts.
        let labels = NAMES
            .iter()
            .filter_map(|(name, known)| Some((*known, labels.get(name)?.clone())))
            .filter(|(known, _)| keep(*known) && !known.is_read_by_keda());
        let annotations = annotations
            .0
            .into_iter()
            .filter(|(known, _)| *known != MetadataKey::Mode && keep(*known));
        Self(labels.chain(annotations).collect())
    }
}

impl<'de> Deserialize<'de> for KnownMetadata {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(KnownMetadataVisitor)
    }
}

struct KnownMetadataVisitor;

impl<'de> Visitor<'de> for KnownMetadataVisitor {
    type Value = KnownMetadata;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("labels or annotations")
    }

    fn visit_unit<E>(self) -> Result<KnownMetadata, E> {
        Ok(KnownMetadata::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<KnownMetadata, A::Error> {
        let mut known_metadata = Vec::new();
        while let Some(name) = map.next_key::<Text>()? {
            match NAMES.iter().find(|(known, _)| *known == name) {
                Some((_, known)) => known_metadata.push((*known, map.next_value::<Scalar>()?.0)),
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(KnownMetadata(known_metadata.into()))
    }
}
