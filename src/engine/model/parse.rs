//! JSON to [`Object`].

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    num::NonZeroU32,
};

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{
    Body, Entries, Key, Kind, Mark, Marks, Object, Promise, Scaled, Text, authentication, contents,
    copies, surroundings,
    values::{Scalar, texts},
    workload,
};
use crate::engine::limits;

/// A hash that is the same in every process of one build.
pub fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Metadata {
    pub name: Text,
    generate_name: Text,
    namespace: Text,
    resource_version: Scalar,
    deletion_timestamp: Option<IgnoredAny>,
    #[serde(deserialize_with = "texts")]
    pub labels: Entries<Text>,
    pub annotations: Marks,
    pub owner_references: Vec<Owner>,
    pub managed_fields: Vec<ManagedFields>,
    #[serde(skip)]
    promises: Vec<Promise>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ManagedFields {
    pub manager: Text,
    pub operation: Text,
    pub fields_v1: Option<ManagedObject>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ManagedObject {
    #[serde(rename = "f:spec")]
    pub spec: ManagedSpec,
}

#[derive(Default, Deserialize)]
pub(super) struct ManagedSpec {
    #[serde(rename = "f:replicas")]
    pub replicas: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Owner {
    pub kind: Text,
    pub name: Text,
    pub controller: Option<bool>,
}

/// The fields beside `metadata` that some kind needs.
#[derive(Deserialize)]
struct Envelope<Spec, Status = IgnoredAny> {
    #[serde(default)]
    metadata: Metadata,
    #[serde(default)]
    spec: Spec,
    #[serde(default)]
    status: Status,
}

impl Object {
    /// Reads the metadata alone.
    pub fn parse_bare<'de, D: Deserializer<'de>>(
        kind: &Kind,
        json: D,
        default_namespace: &str,
    ) -> Result<Self, D::Error> {
        let envelope = Envelope::<IgnoredAny>::deserialize(json)?;
        Ok(envelope
            .metadata
            .into_object(kind, Body::Bare, default_namespace))
    }
}

pub(super) fn object<'de, D: Deserializer<'de>>(
    kind: &Kind,
    json: D,
    default_namespace: &str,
) -> Result<Object, D::Error> {
    let (metadata, body) = read_body(kind, json)?;
    Ok(metadata.into_object(kind, body, default_namespace))
}

fn read_body<'de, D: Deserializer<'de>>(
    kind: &Kind,
    json: D,
) -> Result<(Metadata, Body), D::Error> {
    match kind {
        Kind::ScaledObject | Kind::ScaledJob => with_spec(json, |_, spec: Box<Scaled>| {
            match spec.triggers.len() > limits::TRIGGERS {
                true => Body::TooLarge,
                false => Body::Scaled(spec),
            }
        }),
        Kind::TriggerAuthentication | Kind::ClusterTriggerAuthentication => {
            with_spec(json, |_, spec| authentication::body(spec))
        }
        Kind::Deployment => {
            let Envelope::<workload::WorkloadSpec> {
                mut metadata, spec, ..
            } = Envelope::deserialize(json)?;
            metadata
                .promises
                .extend(spec.one_password_secret(&metadata.annotations));
            let body = workload::deployment(&metadata, spec);
            Ok((metadata, body))
        }
        Kind::StatefulSet | Kind::Other(_) => with_spec(json, workload::body),
        Kind::Pod => with_spec(json, |_, spec| workload::pod(spec)),
        Kind::Hpa => with_spec(json, surroundings::hpa),
        Kind::LimitRange => with_spec(json, |_, spec| surroundings::limit_range(spec)),
        Kind::Definition => with_spec(json, |_, spec| surroundings::definition(spec)),
        Kind::SecretProviderClass
        | Kind::ClusterScoped(_)
        | Kind::ServiceAccount
        | Kind::Namespace => with_spec(json, |_, _: IgnoredAny| Body::Bare),
        Kind::Secret | Kind::ConfigMap => contents::read(kind, json),
        Kind::ApiService => {
            let Envelope {
                metadata,
                spec,
                status,
            } = Envelope::deserialize(json)?;
            Ok((metadata, surroundings::api_service(spec, status)))
        }
    }
}

fn with_spec<'de, D: Deserializer<'de>, Spec: DeserializeOwned + Default>(
    json: D,
    digest: impl FnOnce(&Metadata, Spec) -> Body,
) -> Result<(Metadata, Body), D::Error> {
    let Envelope::<Spec> { metadata, spec, .. } = Envelope::deserialize(json)?;
    let body = digest(&metadata, spec);
    Ok((metadata, body))
}

impl Metadata {
    pub fn label(&self, mark: Mark) -> Option<&str> {
        self.labels.get(mark.name()).map(Text::as_str)
    }

    pub fn controller(&self) -> Option<&Owner> {
        self.owner_references
            .iter()
            .find(|owner| owner.controller == Some(true))
    }

    fn deployer(&self) -> Option<NonZeroU32> {
        let tracked = self
            .annotations
            .get(Mark::ArgoCd)
            .and_then(|id| id.split(':').next());
        let application = tracked.or(self
            .labels
            .get("argocd.argoproj.io/instance")
            .map(Text::as_str));
        let names = [
            self.annotations.get(Mark::HelmRelease),
            self.label(Mark::Flux),
            application,
        ];
        names
            .iter()
            .any(Option::is_some)
            .then(|| NonZeroU32::new(fingerprint(names) as u32))?
    }

    fn into_object(mut self, kind: &Kind, body: Body, default_namespace: &str) -> Object {
        let is_controlled = self.controller().is_some();
        let is_scaling = matches!(
            kind,
            Kind::ScaledObject | Kind::Hpa | Kind::Deployment | Kind::StatefulSet
        );
        let deployer = is_scaling.then(|| self.deployer()).flatten();
        let namespace = if self.namespace.is_empty() {
            default_namespace.into()
        } else {
            self.namespace
        };
        let name = if self.name.is_empty() {
            self.generate_name
        } else {
            self.name
        };
        if matches!(kind, Kind::Secret | Kind::ConfigMap) {
            let copies =
                copies::places(&self.annotations).map(|place| Promise::copy(kind, &name, place));
            self.promises.extend(copies);
        }
        // Most objects carry some mark, and most kinds have no use for it.
        let keep = |mark| match kind {
            _ if kind.is_keda() => !matches!(
                mark,
                Mark::AppName
                    | Mark::AppVersion
                    | Mark::MadeFor
                    | Mark::ReleaseStatus
                    | Mark::ReleaseTime
            ),
            Kind::Hpa => matches!(
                mark,
                Mark::HpaOwnership
                    | Mark::HelmRelease
                    | Mark::HelmNamespace
                    | Mark::HelmResourcePolicy
            ),
            Kind::Secret => matches!(mark, Mark::ReleaseStatus | Mark::ReleaseTime),
            Kind::ServiceAccount => mark == Mark::AwsRole,
            Kind::Namespace => mark == Mark::Mode,
            _ => false,
        };
        Object {
            key: Key::new(kind.clone(), namespace, name),
            revision: fingerprint(&self.resource_version.0),
            terminating: self.deletion_timestamp.is_some(),
            is_controlled,
            deployer,
            marks: Marks::of(&self.labels, self.annotations, keep),
            labels: if kind.is_keda() || *kind == Kind::Namespace {
                self.labels
            } else {
                Entries::default()
            },
            body,
            promises: self.promises.into(),
            written: None,
            json: None,
        }
    }
}
