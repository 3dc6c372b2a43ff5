//! Keys that a scaler does not read, and what was probably meant by them.

use super::{deprecated_metric_name::METRIC_NAME, served};
use crate::engine::{
    catalog::{Fault, Parameter, Place, Read, Scaler, Source},
    finding::Finding,
    model::FieldPath,
    resolve::{Case, Trigger},
    rules::Rule,
    version::Version,
    wording::{nearest, quoted},
};

/// Bounds the work on one trigger. No scaler has this many parameters.
const MOST: usize = 64;
/// A shorter name, such as `ca`, lies within others by chance.
const SHORTEST_PART: usize = 4;

pub struct Stray<'c> {
    pub trigger: &'c Trigger<'c>,
    pub scaler: &'static Scaler,
    pub source: Source,
    /// As written, with any `FromEnv`.
    pub key: &'c str,
    pub reason: Reason,
}

#[derive(Clone, Copy)]
pub enum Reason {
    /// Read from this release on.
    TooNew(Version),
    /// Read up to this release.
    Dropped(Version),
    /// The name of KEDA 1.x for this.
    Legacy(&'static str),
    /// This parameter is read from other sources.
    Misplaced(&'static Parameter),
    Misspelt(Place),
    Unknown,
}

/// The strays of every trigger's metadata, but for those reported as a missing parameter's cause.
pub fn in_metadata<'c>(case: &'c Case) -> impl Iterator<Item = Stray<'c>> {
    let version = case.keda.version;
    served(case)
        .flat_map(move |(trigger, scaler)| of_metadata(trigger, scaler, version))
        .filter(move |stray| !stray.explains_a_fault(version))
}

pub fn of_metadata<'c>(
    trigger: &'c Trigger,
    scaler: &'static Scaler,
    version: Version,
) -> impl Iterator<Item = Stray<'c>> {
    let keys = trigger.unread.iter().filter(|key| **key != METRIC_NAME);
    keys.filter_map(move |key| {
        let source = if key.ends_with("FromEnv") {
            Source::Env
        } else {
            Source::Metadata
        };
        Stray::new(trigger, scaler, source, key, version)
    })
    .take(MOST)
}

pub fn of_authentication<'c>(
    trigger: &'c Trigger,
    scaler: &'static Scaler,
    version: Version,
) -> impl Iterator<Item = Stray<'c>> {
    let supplies = trigger
        .authentication
        .iter()
        .flat_map(|used| used.parameters());
    supplies
        .filter(|supply| supply.binding.is_some())
        .filter_map(move |supply| Stray::new(trigger, scaler, Source::Auth, &supply.name, version))
        .take(MOST)
}

impl<'c> Stray<'c> {
    fn new(
        trigger: &'c Trigger,
        scaler: &'static Scaler,
        source: Source,
        key: &'c str,
        version: Version,
    ) -> Option<Self> {
        let mut stray = Self {
            trigger,
            scaler,
            source,
            key,
            reason: Reason::Unknown,
        };
        let name = stray.name();
        let is_retired = || {
            scaler
                .retired
                .iter()
                .any(|retired| retired.place.is(source, name))
        };
        if scaler.reads(source, name, version) || is_retired() {
            return None;
        }
        stray.reason = stray.find_reason(version).unwrap_or(Reason::Unknown);
        Some(stray)
    }

    fn name(&self) -> &'c str {
        self.key
            .strip_suffix("FromEnv")
            .filter(|_| self.source == Source::Env)
            .unwrap_or(self.key)
    }

    fn find_reason(&self, version: Version) -> Option<Reason> {
        let (scaler, name) = (self.scaler, self.name());
        let releases = || scaler.releases_reading(self.source, name);
        let legacy = || scaler.legacy.iter().find(|(old, _)| *old == name);
        let elsewhere = || {
            [Source::Metadata, Source::Env, Source::Auth]
                .into_iter()
                .find_map(|source| scaler.reader(source, name, version))
        };
        (releases()
            .find(|&release| release > version)
            .map(Reason::TooNew))
        .or_else(|| legacy().map(|&(_, new)| Reason::Legacy(new)))
        .or_else(|| elsewhere().map(Reason::Misplaced))
        .or_else(|| releases().last().map(Reason::Dropped))
        .or_else(|| self.nearest_place(version).map(Reason::Misspelt))
    }

    fn nearest_place(&self, version: Version) -> Option<Place> {
        let places = self
            .scaler
            .parameters(version)
            .flat_map(|parameter| parameter.places(version));
        let beside =
            places.filter(|place| (place.source == Source::Auth) == (self.source == Source::Auth));
        let keys: Vec<_> = beside.map(|place| (place.key(), place)).collect();
        let key = nearest(self.key, keys.iter().map(|(key, _)| key))?;
        keys.iter()
            .find(|(other, _)| other == key)
            .map(|&(_, place)| place)
    }

    /// The place, of those that a fault wanted a value from, that this was meant for.
    pub fn meant_for(&self, fault: &Fault, version: Version) -> Option<Place> {
        let name = self.name();
        let wanted = fault.wanted.iter().filter_map(|read| match *read {
            Read::Parameter(source, name) => Some(Place { source, name }),
            Read::Identity => None,
        });
        let meant = wanted.filter(|&place| match self.reason {
            Reason::TooNew(release) => self
                .scaler
                .reader(self.source, name, release)
                .is_some_and(|parameter| parameter.places(release).any(|other| other == place)),
            Reason::Misplaced(parameter) => parameter.places(version).any(|other| other == place),
            Reason::Legacy(new) => place.name == new,
            Reason::Misspelt(near) => near == place,
            Reason::Dropped(_) => false,
            Reason::Unknown => {
                nearest(name, [place.name]).is_some()
                    || is_part(name, place.name)
                    || is_part(place.name, name)
            }
        });
        meant.min_by_key(|place| place.source != self.source)
    }

    pub fn explains_a_fault(&self, version: Version) -> bool {
        self.trigger
            .faults
            .iter()
            .any(|fault| self.meant_for(fault, version).is_some())
    }

    pub fn path(&self) -> FieldPath {
        match self.source {
            Source::Auth => self.trigger.path().fields("authenticationRef"),
            _ => self.trigger.metadata_path(self.key),
        }
    }

    /// How a message names it.
    pub fn title(&self) -> String {
        match (self.source, &self.trigger.authentication) {
            (Source::Auth, Some(used)) => format!("{} from {}", quoted(self.key), used.key()),
            _ => quoted(self.key).to_string(),
        }
    }

    pub fn finding(
        &self,
        rule: &'static Rule,
        case: &Case,
        message: String,
        help: impl Into<String>,
    ) -> Finding {
        let used = self
            .trigger
            .authentication
            .as_ref()
            .filter(|_| self.source == Source::Auth);
        rule.finding(self.path(), message, help)
            .about(format_args!("{} {}", self.scaler.name, self.key))
            .resting_on(used.map(|used| used.key().clone()))
            .doubtful_if(!case.keda.version_is_certain || !self.scaler.is_exact(case.keda.version))
    }
}

/// As `containerName` is of `blobContainerName`.
fn is_part(part: &str, whole: &str) -> bool {
    part.len() >= SHORTEST_PART
        && whole
            .to_ascii_lowercase()
            .contains(&part.to_ascii_lowercase())
}
