//! The few labels and annotations that matter. The rest are skipped while parsing, among them the
//! last-applied annotation, which repeats a Secret's values.

use std::{collections::BTreeMap, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};

use super::{Entries, FieldPath, Text, values::Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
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

const NAMES: &[(&str, Mark)] = &[
    ("scaleguard.io/mode", Mark::Mode),
    ("scaleguard.io/ignore", Mark::Ignore),
    ("scaleguard.io/expects", Mark::Expects),
    ("autoscaling.keda.sh/paused", Mark::Paused),
    ("autoscaling.keda.sh/paused-replicas", Mark::PausedReplicas),
    ("autoscaling.keda.sh/paused-scale-in", Mark::PausedScaleIn),
    ("autoscaling.keda.sh/paused-scale-out", Mark::PausedScaleOut),
    (
        "autoscaling.keda.sh/force-activation",
        Mark::ForceActivation,
    ),
    (
        "scaledobject.keda.sh/transfer-hpa-ownership",
        Mark::TransferHpa,
    ),
    ("validations.keda.sh/hpa-ownership", Mark::HpaOwnership),
    (
        "scaledobject.keda.sh/hpa-excluded-labels",
        Mark::HpaExcludedLabels,
    ),
    ("scaledobject.keda.sh/name", Mark::MadeFor),
    ("meta.helm.sh/release-name", Mark::HelmRelease),
    ("meta.helm.sh/release-namespace", Mark::HelmNamespace),
    ("helm.sh/hook", Mark::HelmHook),
    ("helm.sh/resource-policy", Mark::HelmResourcePolicy),
    ("kustomize.toolkit.fluxcd.io/name", Mark::Flux),
    ("helm.toolkit.fluxcd.io/namespace", Mark::FluxHelmNamespace),
    ("argocd.argoproj.io/tracking-id", Mark::ArgoCd),
    ("argocd.argoproj.io/instance", Mark::ArgoCd),
    ("velero.io/restore-name", Mark::VeleroRestore),
    ("downscaler/uptime", Mark::Downscaler),
    ("downscaler/downtime", Mark::Downscaler),
    ("downscaler/downscale-period", Mark::Downscaler),
    ("downscaler/upscale-period", Mark::Downscaler),
    ("downscaler/force-downtime", Mark::Downscaler),
    ("downscaler/exclude", Mark::DownscalerExcludes),
    ("eks.amazonaws.com/role-arn", Mark::AwsRole),
    ("azure.workload.identity/use", Mark::AzureIdentity),
    ("kubernetes.io/service-account.name", Mark::FilledLater),
    (
        "service.beta.openshift.io/inject-cabundle",
        Mark::FilledLater,
    ),
    (
        "config.openshift.io/inject-trusted-cabundle",
        Mark::FilledLater,
    ),
    (
        "reflector.v1.k8s.emberstack.com/reflects",
        Mark::FilledLater,
    ),
    (
        "replicator.v1.mittwald.de/replicate-from",
        Mark::FilledLater,
    ),
    (
        "secret-generator.v1.mittwald.de/autogenerate",
        Mark::FilledLater,
    ),
    ("secret-generator.v1.mittwald.de/type", Mark::FilledLater),
    (
        "reflector.v1.k8s.emberstack.com/reflection-allowed",
        Mark::ReflectionAllowed,
    ),
    (
        "reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces",
        Mark::ReflectionAllowedIn,
    ),
    (
        "reflector.v1.k8s.emberstack.com/reflection-auto-enabled",
        Mark::ReflectionAuto,
    ),
    (
        "reflector.v1.k8s.emberstack.com/reflection-auto-namespaces",
        Mark::ReflectionAutoIn,
    ),
    (
        "reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces-selector",
        Mark::ReflectionSelector,
    ),
    (
        "reflector.v1.k8s.emberstack.com/reflection-auto-namespaces-selector",
        Mark::ReflectionSelector,
    ),
    ("replicator.v1.mittwald.de/replicate-to", Mark::ReplicateTo),
    (
        "replicator.v1.mittwald.de/replicate-to-matching",
        Mark::ReplicateToMatching,
    ),
    ("operator.1password.io/item-name", Mark::OnePasswordName),
    ("operator.1password.io/item-path", Mark::OnePasswordPath),
    ("app.kubernetes.io/name", Mark::AppName),
    ("app.kubernetes.io/version", Mark::AppVersion),
    ("status", Mark::ReleaseStatus),
    ("modifiedAt", Mark::ReleaseTime),
    ("createdAt", Mark::ReleaseTime),
    ("helm.sh/hook-delete-policy", Mark::HelmHookDeletePolicy),
    ("argocd.argoproj.io/hook", Mark::ArgoCdHook),
    ("app.kubernetes.io/managed-by", Mark::Tool),
    ("kapp.k14s.io/app", Mark::Tool),
    ("config.k8s.io/owning-inventory", Mark::Tool),
    ("objectset.rio.cattle.io/hash", Mark::Tool),
    ("applyset.kubernetes.io/part-of", Mark::Tool),
];

impl Mark {
    pub fn name(self) -> &'static str {
        NAMES
            .iter()
            .find(|(_, mark)| *mark == self)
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
pub struct Marks(Box<[(Mark, Text)]>);

impl Marks {
    pub fn get(&self, wanted: Mark) -> Option<&str> {
        self.0
            .iter()
            .find(|(mark, _)| *mark == wanted)
            .map(|(_, value)| value.as_str())
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.get(mark).is_some()
    }

    /// The items of a comma-separated value.
    pub fn list(&self, mark: Mark) -> impl Iterator<Item = &str> {
        self.get(mark)
            .unwrap_or_default()
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty())
    }

    /// The marks that `keep` accepts. Only a label sets the mode, since RBAC and policies that
    /// guard a namespace's labels seldom guard its annotations.
    pub(super) fn of(
        labels: &Entries<Text>,
        annotations: Self,
        keep: impl Fn(Mark) -> bool,
    ) -> Self {
        let known = |(name, value): (&Text, _)| {
            Some((NAMES.iter().position(|(known, _)| known == name)?, value))
        };
        // In the table's order, since the first of two names for one mark counts.
        let labels = BTreeMap::<_, &Text>::from_iter(labels.iter().filter_map(known));
        let labels = labels
            .into_iter()
            .map(|(position, value)| (NAMES[position].1, value.clone()))
            .filter(|(mark, _)| keep(*mark) && !mark.is_read_by_keda());
        let annotations = annotations
            .0
            .into_iter()
            .filter(|(mark, _)| *mark != Mark::Mode && keep(*mark));
        Self(labels.chain(annotations).collect())
    }
}

impl<'de> Deserialize<'de> for Marks {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(MarksVisitor)
    }
}

struct MarksVisitor;

impl<'de> Visitor<'de> for MarksVisitor {
    type Value = Marks;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("labels or annotations")
    }

    fn visit_unit<E>(self) -> Result<Marks, E> {
        Ok(Marks::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Marks, A::Error> {
        let mut marks = Vec::new();
        while let Some(name) = map.next_key::<Text>()? {
            match NAMES.iter().find(|(known, _)| *known == name) {
                Some((_, mark)) => marks.push((*mark, map.next_value::<Scalar>()?.0)),
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(Marks(marks.into()))
    }
}
