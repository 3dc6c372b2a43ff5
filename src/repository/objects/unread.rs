//! Text that was not read as objects, and the objects that it may define or change.

use std::{collections::HashMap, sync::Arc};

use crate::{
    engine::model::{Key, Kind, SecretProducers, Text},
    yaml::words,
};

/// Bounds the work on one document, and is above the number of kinds in a real List.
const MOST_KINDS: usize = 64;

/// Where each word is, for each kind that stands near it in unread text.
#[derive(Default)]
pub struct Unread(HashMap<(Text, Text), Arc<str>>);

impl Unread {
    /// Takes note of a document. `place` completes "it may be defined or changed in".
    pub fn add(&mut self, document: &str, place: String) {
        let place = Arc::from(place);
        let pairs = words(document).zip(words(document).skip(1));
        let mut kinds =
            Vec::from_iter(pairs.filter(|(word, _)| *word == "kind").map(|pair| pair.1));
        if SecretProducers::default()
            .iter()
            .any(|(kind, _)| kinds.contains(&kind.name()))
        {
            kinds.push(Kind::Secret.name());
        }
        kinds.sort_unstable();
        kinds.dedup();
        for kind in kinds.into_iter().take(MOST_KINDS) {
            for word in words(document) {
                let entry = self.0.entry((kind.into(), word.into()));
                entry.or_insert_with(|| Arc::clone(&place));
            }
        }
    }

    pub fn extend(&mut self, other: &Self) {
        for (key, place) in &other.0 {
            self.0.entry(key.clone()).or_insert_with(|| place.clone());
        }
    }

    pub fn place_of(&self, key: &Key) -> Option<&Arc<str>> {
        self.0.get(&(key.kind.name().into(), key.name.clone()))
    }
}
