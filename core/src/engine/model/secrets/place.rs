//! The namespaces in which a controller makes a Secret or ConfigMap.

use crate::engine::model::{KnownMetadata, MetadataKey, Selector, Text};

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// The producer's own namespace.
    Beside,
    Namespace(Text),
    /// Each namespace with these labels.
    Selected(Box<Selector>),
    /// Each namespace whose name matches every one of these comma-separated lists of patterns.
    Matching(Box<[Text]>),
}

impl Place {
    /// Whether it may stand for many namespaces.
    pub fn is_pattern(&self) -> bool {
        matches!(self, Self::Selected(_) | Self::Matching(_))
    }

    /// Where Reflector and the replicator copy it to, by its annotations.
    pub fn of_copies(annotations: &KnownMetadata) -> impl Iterator<Item = Self> + use<> {
        let is_on = |key| {
            annotations
                .get(key)
                .is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
        };
        // Reflector takes no pattern for every namespace.
        let patterns = |key| {
            annotations
                .get(key)
                .filter(|list| !list.trim().is_empty())
                .map(Text::from)
        };
        let reflected = (is_on(MetadataKey::ReflectionAllowed)
            && is_on(MetadataKey::ReflectionAuto))
        .then(|| {
            let lists = [
                MetadataKey::ReflectionAllowedIn,
                MetadataKey::ReflectionAutoIn,
            ]
            .map(patterns);
            // A selector adds namespaces to a list, and is taken to add them all.
            let is_selected = annotations.has(MetadataKey::ReflectionSelector);
            Self::Matching(
                lists
                    .into_iter()
                    .flatten()
                    .filter(|_| !is_selected)
                    .collect(),
            )
        });
        let replicated =
            patterns(MetadataKey::ReplicateTo).map(|list| Self::Matching([list].into()));
        let selected = annotations
            .get(MetadataKey::ReplicateToMatching)
            .map(|selector| {
                Self::Selected(Box::new(Selector::parse(selector).unwrap_or_default()))
            });
        [reflected, replicated, selected].into_iter().flatten()
    }
}
