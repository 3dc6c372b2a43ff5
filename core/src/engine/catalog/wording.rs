//! A parameter in words, for findings and for `explain`.

use super::{Flaw, Name, Parameter, Place, Source, syntax::Type};
use crate::engine::{
    version::Version,
    wording::{joined, listed},
};

impl Parameter {
    /// The place to point a user to.
    pub fn usual_place(&self, version: Version) -> Option<Place> {
        self.advisable_places(version).next()
    }

    /// An instruction that names each source.
    pub fn how_to_give(&self, version: Version) -> String {
        listed(self.advisable_places(version).map(instruction), "or")
    }

    /// The same without metadata, if there is another way.
    pub fn how_to_give_secretly(&self, version: Version) -> Option<String> {
        let places = self
            .advisable_places(version)
            .filter(|place| place.source != Source::Metadata);
        Some(listed(places.map(instruction), "or")).filter(|ways| !ways.is_empty())
    }

    /// The first name in each source. A credential is not for metadata if it may go elsewhere.
    fn advisable_places(&self, version: Version) -> impl Iterator<Item = Place> {
        let first_in = move |source| self.places(version).find(|place| place.source == source);
        let secret = self.credential && first_in(Source::Auth).or(first_in(Source::Env)).is_some();
        let metadata = first_in(Source::Metadata).filter(|_| !secret);
        [metadata, first_in(Source::Auth), first_in(Source::Env)]
            .into_iter()
            .flatten()
    }

    /// What a flawed value lacks, as in "must …".
    pub fn requirement(&self, flaw: Flaw) -> String {
        let what = match flaw {
            Flaw::Exclusive => {
                return format!("hold only one of {}", choices(&self.exclusive, "and"));
            }
            Flaw::Malformed(expected) => expected.to_owned(),
            Flaw::NotAllowed => choices(&self.values, "or"),
            Flaw::OutOfBounds => self.bounds(),
        };
        match self.separator {
            Some(separator) => format!("be a list separated by `{separator}`, each item {what}"),
            None => format!("be {what}"),
        }
    }

    /// As in "at least 1 and at most 10"; empty if it has none.
    pub(super) fn bounds(&self) -> String {
        let bounds = [
            ("at least", self.min),
            ("above", self.above),
            ("at most", self.max),
        ];
        listed(
            bounds
                .into_iter()
                .filter_map(|(words, bound)| Some(format!("{words} {}", bound?))),
            "and",
        )
    }

    /// Whether a value in metadata is of a kind that holds no secret, as a URL or a header may.
    pub fn is_safe_to_show(&self) -> bool {
        let harmless = matches!(
            self.kind,
            Type::IntRange
                | Type::Quantity
                | Type::Selector
                | Type::Cron
                | Type::Timezone
                | Type::KafkaVersion
        );
        !self.credential && (harmless || self.kind.is_numeric() || !self.values.is_empty())
    }

    pub fn is_whole_number(&self) -> bool {
        matches!(
            self.kind,
            Type::Int | Type::Int32 | Type::Uint | Type::Uint32 | Type::Atoi | Type::Atoi32
        )
    }
}

pub(super) fn choices(values: &[Name], conjunction: &str) -> String {
    let quoted: Vec<_> = values.iter().map(|value| format!("`{value}`")).collect();
    joined(&quoted, conjunction)
}

fn instruction(place: Place) -> String {
    let key = place.key();
    match place.source {
        Source::Metadata => format!("set `{key}` in metadata"),
        Source::Env => format!("name a variable of the container in `{key}`"),
        Source::Auth => format!("supply `{key}` through a TriggerAuthentication"),
    }
}
