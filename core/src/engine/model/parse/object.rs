//! Reads each kind with its own part of the model.

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, IgnoredAny},
};

use crate::engine::{
    failure::Status,
    limits,
    model::{
        Body, Entries, ExpectedSecret, Key, Kind, KnownMetadata, MetadataKey, Object, Place,
        Scaled, fingerprint,
        keda::{authentication, workload},
        kubernetes::{metadata::Metadata, pod, surroundings},
        secrets::contents,
    },
};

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

impl KnownMetadata {
    /// All that an object has. Of most kinds, [`Object`] keeps few or none.
    pub fn parse_all<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        let Envelope::<IgnoredAny> { metadata, .. } = Envelope::deserialize(json)?;
        Ok(Self::of(&metadata.labels, metadata.annotations, |_| true))
    }
}

impl Object {
    /// Reads the metadata alone.
    pub fn parse_bare<'de, D: Deserializer<'de>>(
        kind: &Kind,
        json: D,
        default_namespace: &str,
    ) -> Result<Self, D::Error> {
        let envelope = Envelope::<IgnoredAny>::deserialize(json)?;
        Ok(assemble(
            envelope.metadata,
            kind,
            Body::Bare,
            default_namespace,
        ))
    }
}

pub fn read<'de, D: Deserializer<'de>>(
    kind: &Kind,
    json: D,
    default_namespace: &str,
) -> Result<Object, D::Error> {
    let mut failure = None;
    let (metadata, body) = match kind {
        Kind::ScaledObject | Kind::ScaledJob => {
            let Envelope::<Box<Scaled>, Status> {
                metadata,
                spec,
                status,
            } = Envelope::deserialize(json)?;
            failure = status.conditions().failure_of_keda();
            match spec.triggers.len() > limits::TRIGGERS {
                true => Ok((metadata, Body::TooLarge)),
                false => Ok((metadata, Body::Scaled(spec))),
            }
        }
        Kind::TriggerAuthentication | Kind::ClusterTriggerAuthentication => {
            with_spec(json, |_, spec| authentication::body(spec))
        }
        Kind::Deployment => {
            let Envelope::<workload::WorkloadSpec> { metadata, spec, .. } =
                Envelope::deserialize(json)?;
            let expected_secrets = Box::from_iter(spec.one_password_secret(&metadata.annotations));
            let body = workload::deployment(&metadata, spec);
            return Ok(Object {
                expected_secrets,
                ..assemble(metadata, kind, body, default_namespace)
            });
        }
        Kind::StatefulSet | Kind::Other(_) => with_spec(json, workload::body),
        Kind::Pod => with_spec(json, |_, spec| pod::body(spec)),
        Kind::Hpa => {
            let Envelope::<_, Status> {
                metadata,
                spec,
                status,
            } = Envelope::deserialize(json)?;
            failure = status.conditions().failure_of_hpa();
            let body = surroundings::hpa(&metadata, spec);
            Ok((metadata, body))
        }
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
    }?;
    Ok(Object {
        failure,
        ..assemble(metadata, kind, body, default_namespace)
    })
}

fn with_spec<'de, D: Deserializer<'de>, Spec: DeserializeOwned + Default>(
    json: D,
    digest: impl FnOnce(&Metadata, Spec) -> Body,
) -> Result<(Metadata, Body), D::Error> {
    let Envelope::<Spec> { metadata, spec, .. } = Envelope::deserialize(json)?;
    let body = digest(&metadata, spec);
    Ok((metadata, body))
}

fn assemble(metadata: Metadata, kind: &Kind, body: Body, default_namespace: &str) -> Object {
    let is_controlled = metadata.controller().is_some();
    let is_scaling = matches!(
        kind,
        Kind::ScaledObject | Kind::Hpa | Kind::Deployment | Kind::StatefulSet
    );
    let deployer = is_scaling.then(|| metadata.deployer()).flatten();
    let namespace = if metadata.namespace.is_empty() {
        default_namespace.into()
    } else {
        metadata.namespace
    };
    let name = if metadata.name.is_empty() {
        metadata.generate_name
    } else {
        metadata.name
    };
    let expected_secrets = match kind {
        Kind::Secret | Kind::ConfigMap => Place::of_copies(&metadata.annotations)
            .map(|place| ExpectedSecret::copy(kind, &name, place))
            .collect(),
        _ => Box::default(),
    };
    // Most objects carry some known key, and most kinds have no use for it.
    let keep = |known| match kind {
        _ if kind.is_keda() => !matches!(
            known,
            MetadataKey::AppName
                | MetadataKey::AppVersion
                | MetadataKey::MadeFor
                | MetadataKey::ReleaseStatus
                | MetadataKey::ReleaseTime
        ),
        Kind::Hpa => matches!(
            known,
            MetadataKey::HpaOwnership
                | MetadataKey::HelmRelease
                | MetadataKey::HelmNamespace
                | MetadataKey::HelmResourcePolicy
        ),
        Kind::Secret => matches!(known, MetadataKey::ReleaseStatus | MetadataKey::ReleaseTime),
        Kind::ServiceAccount => known == MetadataKey::AwsRole,
        Kind::Namespace => known == MetadataKey::Mode,
        _ => false,
    };
    Object {
        key: Key::new(kind.clone(), namespace, name),
        revision: fingerprint(&metadata.resource_version.0),
        terminating: metadata.deletion_timestamp.is_some(),
        is_controlled,
        deployer,
        known_metadata: KnownMetadata::of(&metadata.labels, metadata.annotations, keep),
        labels: if kind.is_keda() || *kind == Kind::Namespace {
            metadata.labels
        } else {
            Entries::default()
        },
        body,
        expected_secrets,
        failure: None,
        written: None,
        json: None,
    }
}
