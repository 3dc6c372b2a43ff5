//! The table of kinds whose controllers make a Secret or ConfigMap.

use std::sync::{Arc, LazyLock};

use serde::Deserialize;
use serde_json::Value;

use super::expected::{ExpectedSecret, Product};
use crate::engine::model::{Kind, Text};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SecretProducer {
    /// `*` at its start stands for any text.
    group: Text,
    /// `*` stands for any kind. Such an entry is a pattern, and is not watched.
    kind: Text,
    /// The plural that RBAC names.
    #[serde(default)]
    pub resource: Text,
    #[serde(default)]
    cluster_scoped: bool,
    /// If it is empty, the patterns say.
    #[serde(default)]
    pub makes: Vec<Product>,
}

impl SecretProducer {
    pub fn kind(&self) -> Kind {
        match self.cluster_scoped {
            true => Kind::ClusterScoped(Arc::new((self.group.clone(), self.kind.clone()))),
            false => Kind::in_group(&self.group, &self.kind),
        }
    }

    fn is_pattern(&self) -> bool {
        self.kind == "*"
    }

    fn covers(&self, group: &str) -> bool {
        self.group
            .strip_prefix('*')
            .map_or(self.group == group, |ending| group.ends_with(ending))
    }
}

static BUILT_IN: LazyLock<SecretProducers> = LazyLock::new(|| {
    let producers: Vec<SecretProducer> =
        serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/producers.json")))
            // The file is part of the binary, and every test loads it.
            .unwrap_or_else(|error| panic!("{error}"));
    SecretProducers::of(producers)
});

#[derive(Clone)]
pub struct SecretProducers {
    named: Arc<[(Kind, SecretProducer)]>,
    patterns: Arc<[SecretProducer]>,
}

impl Default for SecretProducers {
    fn default() -> Self {
        BUILT_IN.clone()
    }
}

impl SecretProducers {
    /// The built-in table with more entries, each of which replaces one of its own kind.
    pub fn with(mut producers: Vec<SecretProducer>) -> Self {
        let named = BUILT_IN.named.iter().map(|(_, producer)| producer);
        let is_replaced = |old: &SecretProducer| {
            producers
                .iter()
                .any(|new| (&new.group, &new.kind) == (&old.group, &old.kind))
        };
        let kept: Vec<_> = named
            .chain(&*BUILT_IN.patterns)
            .filter(|old| !is_replaced(old))
            .cloned()
            .collect();
        producers.extend(kept);
        Self::of(producers)
    }

    fn of(producers: Vec<SecretProducer>) -> Self {
        let (patterns, named): (Vec<_>, Vec<_>) =
            producers.into_iter().partition(SecretProducer::is_pattern);
        let with_products = |mut producer: SecretProducer| {
            if producer.makes.is_empty() {
                producer.makes = products(&patterns, &producer.group).cloned().collect();
            }
            (producer.kind(), producer)
        };
        Self {
            named: named.into_iter().map(with_products).collect(),
            patterns: patterns.into(),
        }
    }

    /// The kinds to watch, each with its entry.
    pub fn iter(&self) -> impl Iterator<Item = &(Kind, SecretProducer)> {
        self.named.iter()
    }

    /// The table's own form of a kind, which knows its scope.
    pub fn find(&self, kind: &Kind) -> Option<&(Kind, SecretProducer)> {
        let (group, name) = (kind.group(), kind.name());
        self.iter()
            .find(|(_, producer)| producer.kind == name && producer.group == group)
    }

    /// What an object of this kind will make, by its entry or else by the patterns.
    pub fn expected_secrets(&self, kind: &Kind, manifest: &Value) -> Vec<ExpectedSecret> {
        let expected_secrets = |product: &Product| product.expected_secrets(manifest);
        match self.find(kind) {
            Some((_, producer)) => producer.makes.iter().flat_map(expected_secrets).collect(),
            None => products(&self.patterns, kind.group())
                .flat_map(expected_secrets)
                .collect(),
        }
    }
}

fn products<'a>(
    patterns: &'a [SecretProducer],
    group: &'a str,
) -> impl Iterator<Item = &'a Product> {
    patterns
        .iter()
        .filter(move |pattern| pattern.covers(group))
        .flat_map(|pattern| &pattern.makes)
}
