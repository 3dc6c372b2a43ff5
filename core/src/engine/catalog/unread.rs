//! Why a scaler does not read a key, and what was probably meant by it.

use super::{Name, Parameter, Place, Scaler, Source};
use crate::engine::{version::Version, wording::nearest};

#[derive(Clone, Copy)]
pub enum Reason {
    /// Read from this release on.
    TooNew(Version),
    /// Read up to this release.
    Dropped(Version),
    /// The name of KEDA 1.x for this.
    Legacy(Name),
    /// This parameter is read from other sources.
    Misplaced(&'static Parameter),
    Misspelt(Place),
    Unknown,
}

impl Scaler {
    /// `None` if `version` reads the key, or if it is a retired one, which is a fault.
    pub fn why_unread(
        &'static self,
        source: Source,
        name: &str,
        version: Version,
    ) -> Option<Reason> {
        if self.reads(source, name, version)
            || self
                .retired
                .iter()
                .any(|retired| retired.place.is(source, name))
        {
            return None;
        }
        let releases = self.releases_reading(source, name);
        let elsewhere = || {
            [Source::Metadata, Source::Env, Source::Auth]
                .into_iter()
                .find_map(|source| self.reader(source, name, version))
        };
        Some(
            if let Some(release) = releases.clone().find(|&release| release > version) {
                Reason::TooNew(release)
            } else if let Some(&(_, new)) = self.legacy.iter().find(|(old, _)| *old == name) {
                Reason::Legacy(new)
            } else if let Some(parameter) = elsewhere() {
                Reason::Misplaced(parameter)
            } else if let Some(release) = releases.last() {
                Reason::Dropped(release)
            } else {
                self.nearest_place(source, name, version)
                    .map_or(Reason::Unknown, Reason::Misspelt)
            },
        )
    }

    fn nearest_place(&self, source: Source, name: &str, version: Version) -> Option<Place> {
        let places = self
            .parameters(version)
            .flat_map(|parameter| parameter.places(version));
        let of = |source| places.clone().filter(move |place| place.source == source);
        if let Some(name) = nearest(name, of(source).map(|place| place.name)) {
            return Some(Place { source, name });
        }
        // The slip may be in the suffix, as in `hostFromENV`.
        let mut variables = of(Source::Env)
            .filter(|place| source == Source::Metadata && name.starts_with(place.name));
        // Or a word came before it, as in `defaultMetricStat`.
        let ends_name = |place: &Place| {
            let start = name.len().saturating_sub(place.name.len());
            let end = name
                .get(start..)
                .filter(|end| end.starts_with(char::is_uppercase));
            place.name.contains(char::is_uppercase)
                && end.is_some_and(|end| end.eq_ignore_ascii_case(place.name))
        };
        (variables.find(|place| nearest(name, [place.key()]).is_some()))
            .or_else(|| of(source).find(ends_name))
    }
}
