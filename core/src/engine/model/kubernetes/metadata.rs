//! The parts of an object's `metadata` that are read.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    num::NonZeroU32,
};

use serde::{Deserialize, de::IgnoredAny};

use super::known_metadata::{KnownMetadata, MetadataKey};
use crate::engine::model::{
    Entries, Text,
    values::{Scalar, texts},
};

/// A hash that is the same in every process of one build.
pub fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: Text,
    pub generate_name: Text,
    pub namespace: Text,
    pub resource_version: Scalar,
    pub deletion_timestamp: Option<IgnoredAny>,
    #[serde(deserialize_with = "texts")]
    pub labels: Entries<Text>,
    pub annotations: KnownMetadata,
    pub owner_references: Vec<Owner>,
    pub managed_fields: Vec<ManagedFields>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ManagedFields {
    pub manager: Text,
    pub operation: Text,
    pub fields_v1: Option<ManagedObject>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ManagedObject {
    #[serde(rename = "f:spec")]
    pub spec: ManagedSpec,
}

#[derive(Default, Deserialize)]
pub struct ManagedSpec {
    #[serde(rename = "f:replicas")]
    pub replicas: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Owner {
    pub kind: Text,
    pub name: Text,
    pub controller: Option<bool>,
}

impl Metadata {
    pub fn label(&self, key: MetadataKey) -> Option<&str> {
        self.labels.get(key.name()).map(Text::as_str)
    }

    pub fn controller(&self) -> Option<&Owner> {
        self.owner_references
            .iter()
            .find(|owner| owner.controller == Some(true))
    }

    pub fn deployer(&self) -> Option<NonZeroU32> {
        let tracked = self
            .annotations
            .get(MetadataKey::ArgoCd)
            .and_then(|id| id.split(':').next());
        let application = tracked.or(self
            .labels
            .get("argocd.argoproj.io/instance")
            .map(Text::as_str));
        let names = [
            self.annotations.get(MetadataKey::HelmRelease),
            self.label(MetadataKey::Flux),
            application,
        ];
        names
            .iter()
            .any(Option::is_some)
            .then(|| NonZeroU32::new(fingerprint(names) as u32))?
    }
}
