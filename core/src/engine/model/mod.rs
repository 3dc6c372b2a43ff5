//! Kubernetes objects, cut down to the fields that rules read.
//!
//! One parser serves admission requests, watches and files. What it keeps is small enough to cache
//! for a whole cluster, and holds no value of a Secret.

mod keda;
mod key;
mod kubernetes;
mod parse;
mod path;
mod relation;
mod secrets;
mod values;

use std::num::NonZeroU32;

pub use keda::{
    authentication::{Authentication, Binding, Origin, ServicePrincipal},
    job::is_dns_label,
    operator::{Audience, Operator, Setting, Tokens},
    scaled::{AuthenticationKind, Behavior, Scaled, ScalingRules, Trigger},
    vault::PodIdentity,
    workload::{ReplicasOwner, Workload},
};
pub use key::{Key, Kind};
pub use kubernetes::{
    known_metadata::{KnownMetadata, MetadataKey},
    metadata::fingerprint,
    pod::{Container, EnvSource, EnvValue, PodTemplate, Resources},
    selector::Selector,
    surroundings::{ApiService, Definition, Hpa},
    target::TargetRef,
};
pub use parse::{reader::Reader, streamed::Streamed};
pub use path::{FieldPath, Segment};
pub use relation::Relation;
pub use secrets::{
    contents::Contents,
    expected::{ExpectedSecret, Progress},
    place::Place,
    producers::{SecretProducer, SecretProducers},
};
pub use values::Entries;

use super::failure::Failure;

/// How the name of each object that `probe` makes starts.
pub const PROBE_PREFIX: &str = "scaleguard-probe-";

/// A string that is stored inline when short, and is cheap to clone when long.
pub type Text = smol_str::SmolStr;

#[derive(Clone, Debug)]
pub struct Object {
    pub key: Key,
    /// A hash of `resourceVersion`, to tell whether two reads saw the same state.
    pub revision: u64,
    pub terminating: bool,
    /// A controller owns it, so an edit by its user would be undone.
    pub is_controlled: bool,
    /// A hash of the Helm release, Flux Kustomization or Argo CD Application that a workload or an autoscaler is from.
    pub deployer: Option<NonZeroU32>,
    pub known_metadata: KnownMetadata,
    /// Kept of namespaces and of KEDA's kinds.
    pub labels: Entries<Text>,
    pub body: Body,
    /// The Secrets and ConfigMaps that a controller makes because of it.
    pub expected_secrets: Box<[ExpectedSecret]>,
    /// What the status of a ScaledObject, a ScaledJob or an HPA reports. Its text, which may quote a
    /// Secret, is not kept.
    pub failure: Option<&'static Failure>,
    /// `None` unless it comes from a file.
    pub written: Option<Box<Written>>,
    /// The whole object, if the [`Reader`] keeps it.
    pub json: Option<std::sync::Arc<str>>,
}

/// What only a file shows of an object.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// The fields of a KEDA object that are filled in later.
    pub placeholders: Vec<FieldPath>,
    /// It has `spec.replicas`, which every stored workload has too.
    pub sets_replicas: bool,
    /// A fingerprint of each label of the pods that it makes, whatever its kind.
    pub pod_labels: Box<[u32]>,
    /// The same for the selector of a Service.
    pub routes_to: Box<[u32]>,
    /// The workload that an HTTPScaledObject makes a ScaledObject for.
    pub scales: Option<Key>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Scaled(Box<Scaled>),
    Authentication(Box<Authentication>),
    Workload(Box<Workload>),
    /// A Secret or ConfigMap.
    Contents(Box<Contents>),

    Hpa(Box<Hpa>),
    /// The requests that a LimitRange gives to containers that state none.
    Defaults(Resources),
    ApiService(Box<ApiService>),
    Definition(Box<Definition>),
    /// One of the operator's pods.
    Pod {
        has_azure_identity: bool,
        may_have_aws_identity: bool,
    },
    /// Only the metadata was read.
    Bare,
    /// The metadata was fine, but a field that rules read has the wrong type.
    Unreadable,
    /// The same, but it is past one of the [limits](crate::engine::limits).
    TooLarge,
}

impl Object {
    pub fn bare(key: Key) -> Self {
        Self {
            key,
            revision: 0,
            terminating: false,
            known_metadata: KnownMetadata::default(),
            is_controlled: false,
            deployer: None,
            labels: Entries::default(),
            body: Body::Bare,
            expected_secrets: Box::default(),
            failure: None,
            written: None,
            json: None,
        }
    }

    /// Whether `probe` made it. No object that scales a workload of another name can pass for one.
    pub fn is_probe(&self) -> bool {
        let scales_stand_in = |scaled: &Scaled| {
            (scaled.scale_target_ref.as_ref()).is_some_and(|target| target.name == self.key.name)
        };
        self.is_controlled
            && self.key.name.starts_with(PROBE_PREFIX)
            && self.scaled().is_none_or(scales_stand_in)
    }

    /// The fields that a deploy tool has yet to fill in.
    pub fn placeholders(&self) -> &[FieldPath] {
        self.written
            .as_ref()
            .map_or(&[], |written| &written.placeholders)
    }

    /// Whether a deploy tool has yet to fill in this field, or a part of it.
    pub fn has_placeholder_in(&self, field: &'static str) -> bool {
        let is_within =
            |path: &FieldPath| path.segments().starts_with(FieldPath::of(field).segments());
        self.placeholders().iter().any(is_within)
    }

    /// Whether the replica counts of a ScaledObject or ScaledJob are all as they will be.
    pub fn has_known_counts(&self) -> bool {
        let is_count = |path: &FieldPath| matches!(path.segments(), [_, Segment::Key(field)] if field.ends_with("ReplicaCount"));
        !self.placeholders().iter().any(is_count)
    }

    /// A count, period, policy or formula that a deploy tool has yet to fill in.
    pub fn unknown_scaling_field(&self) -> Option<&FieldPath> {
        const OTHERS: [&str; 4] = [
            "triggers",
            "scaleTargetRef",
            "jobTargetRef",
            "envSourceContainerName",
        ];
        self.placeholders().iter().find(|path| {
            matches!(path.segments(), [Segment::Key(root), Segment::Key(field), ..] if root == "spec" && !OTHERS.contains(&field.as_str()))
        })
    }

    /// The labels of a namespace, with the one that the API server adds.
    pub fn namespace_labels(&self) -> Entries<Text> {
        let own = (
            Text::new_static("kubernetes.io/metadata.name"),
            self.key.name.clone(),
        );
        let stated = self
            .labels
            .iter()
            .map(|(key, value)| (key.clone(), value.clone()));
        [own].into_iter().chain(stated).collect()
    }

    /// Whether its pods are known to have all of these labels, given by their fingerprints.
    pub fn has_pods_with(&self, labels: &[u32]) -> bool {
        // Bounds the search.
        const MOST_LABELS: usize = 16;
        let written = self.written.iter().flat_map(|written| &written.pod_labels);
        let own = written.chain(self.workload().into_iter().flat_map(|it| &it.selector));
        (1..=MOST_LABELS).contains(&labels.len())
            && labels.iter().all(|label| own.clone().any(|it| it == label))
    }

    pub fn workload(&self) -> Option<&Workload> {
        match &self.body {
            Body::Workload(workload) => Some(workload),
            _ => None,
        }
    }

    pub fn scaled(&self) -> Option<&Scaled> {
        match &self.body {
            Body::Scaled(scaled) => Some(scaled),
            _ => None,
        }
    }

    pub fn authentication(&self) -> Option<&Authentication> {
        match &self.body {
            Body::Authentication(authentication) => Some(authentication),
            _ => None,
        }
    }

    pub fn contents(&self) -> Option<&Contents> {
        match &self.body {
            Body::Contents(contents) => Some(contents),
            _ => None,
        }
    }

    /// The pods of a workload, or of a ScaledJob's jobs.
    pub fn pod_template(&self) -> Option<&PodTemplate> {
        match &self.body {
            Body::Workload(workload) => Some(&workload.template),
            Body::Scaled(scaled) => scaled.job_target_ref.as_ref().map(|job| &job.template),
            _ => None,
        }
    }

    /// The field of a ScaledObject or ScaledJob that leads to its pods.
    pub fn pods_path(&self) -> FieldPath {
        FieldPath::of(if self.key.kind == Kind::ScaledJob {
            "spec.jobTargetRef"
        } else {
            "spec.scaleTargetRef"
        })
    }

    /// The settings of KEDA's operator, if this is its Deployment.
    pub fn operator(&self) -> Option<&Operator> {
        match &self.body {
            Body::Workload(workload) => workload.operator.as_deref(),
            _ => None,
        }
    }

    /// The name of the HPA that KEDA makes for a ScaledObject.
    pub fn hpa_name(&self) -> Option<Text> {
        let scaled = self
            .scaled()
            .filter(|_| self.key.kind == Kind::ScaledObject)?;
        let default = || smol_str::format_smolstr!("keda-hpa-{}", self.key.name);
        Some(scaled.custom_hpa_name().cloned().unwrap_or_else(default))
    }
}
