//! A scaler as the catalog holds it: fragments merged, expressions compiled.

use super::{
    Name, Place, Source,
    expression::Expr,
    metric::Meaning,
    releases::{OLDEST_COVERED, Releases, releases},
    syntax::{Parser, Syntax, Type},
};
use crate::engine::version::Version;

#[derive(Debug)]
pub struct Scaler {
    /// The trigger's `type`.
    pub name: Name,
    pub summary: Name,
    pub since: Version,
    pub deprecated: Option<Version>,
    pub removed: Option<Version>,
    /// What to do about its deprecation or removal.
    pub instead: Name,
    /// The oldest release for which this entry is exact.
    pub exact: Version,
    /// Whether it takes any metadata.
    pub open: bool,
    /// The clouds whose pod identities it can sign in with.
    pub clouds: Box<[Name]>,
    pub retired: Box<[Retired]>,
    /// KEDA 1.x names, each with today's.
    pub legacy: Box<[(Name, Name)]>,
    pub(super) parser: Versioned<Parser>,
    pub(super) metric_types: Versioned<Box<[Name]>>,
    /// The parameters, then the single places that expressions name.
    pub(super) slots: Box<[Slot]>,
    pub(super) parameter_count: usize,
    pub(super) conditions: Box<[Condition]>,
    /// What its number means. The first that applies counts.
    pub(super) meanings: Box<[Meaning]>,
}

/// A setting, and what it was before certain releases (oldest first).
#[derive(Debug)]
pub(super) struct Versioned<T> {
    pub newest: T,
    pub before: Box<[(Version, T)]>,
}

impl<T> Versioned<T> {
    pub fn at(&self, version: Version) -> &T {
        let older = self.before.iter().find(|(release, _)| version < *release);
        older.map_or(&self.newest, |(_, setting)| setting)
    }
}

/// The forms that one parameter has had. Their spans do not overlap.
pub(super) type Slot = Box<[Parameter]>;

/// A parameter, over the releases in which it did not change.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub values: Box<[Name]>,
    pub exclusive: Box<[Name]>,
    pub ignore_case: bool,
    pub separator: Option<Name>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub above: Option<f64>,
    pub default: Option<Name>,
    pub required: bool,
    pub credential: bool,
    pub address: bool,
    /// An address that goes to an HTTP client as it is.
    pub http: bool,
    /// It becomes the target of the HPA.
    pub target: bool,
    /// Its position in the scaler's slots.
    pub(super) slot: usize,
    pub(super) span: Releases,
    /// In the order that KEDA tries them, each with the releases that do.
    pub(super) places: Box<[(Place, Releases)]>,
    pub(super) kind: Type,
    pub(super) parser: Option<Parser>,
    pub(super) guard: Option<Box<Expr>>,
}

impl Parameter {
    pub fn is_always_required(&self) -> bool {
        self.required && self.default.is_none() && self.guard.is_none()
    }

    /// Where `version` looks for it, in order.
    pub fn places(&self, version: Version) -> impl Iterator<Item = Place> + Clone {
        let read = self
            .places
            .iter()
            .filter(move |(_, span)| span.contains(version));
        read.map(|&(place, _)| place)
    }
}

/// A rule that involves more than one parameter's own form.
#[derive(Debug)]
pub struct Condition {
    pub id: Name,
    pub problem: Problem,
    /// For [`Problem::Require`], the reason.
    pub message: Name,
    pub help: Name,
    /// Whether it is about the trigger's `metricType`.
    pub at_metric_type: bool,
    /// Whether it is about the authentication's `podIdentity`.
    pub at_identity: bool,
    /// The parameters that it is about.
    pub(super) subjects: Box<[usize]>,
    pub(super) span: Releases,
    /// For [`Problem::Changed`], the oldest release that it is a change from.
    pub(super) upgraded_from: Option<Version>,
    pub(super) when: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Problem {
    /// Each subject is required.
    Require,
    Missing,
    Invalid,
    Conflict,
    /// KEDA builds the trigger, which is then certain to fail.
    Unusable,
    /// KEDA accepts it, but will not do what was meant.
    Advice,
    /// No fault: from its first release on, the trigger means something else than before.
    Changed,
    /// No fault either: the trigger's part in the condition of the [`Bug`](super::Bug) of this id.
    Bug,
}

impl Problem {
    pub fn is_fault(self) -> bool {
        !matches!(self, Self::Changed | Self::Bug)
    }
}

/// A key that KEDA has deprecated or removed.
#[derive(Debug)]
pub struct Retired {
    pub place: Place,
    pub deprecated: Option<Version>,
    pub removed: Option<Version>,
    /// The last release that refuses it once removed. Later ones ignore it.
    pub(super) refused_until: Option<Version>,
    pub instead: Name,
    pub(super) rewrite: Option<Rewrite>,
}

impl Retired {
    pub fn is_removed(&self, version: Version) -> bool {
        self.removed.is_some_and(|removed| removed <= version)
    }

    /// Whether `version` runs the trigger as if the key were not there.
    pub fn is_ignored(&self, version: Version) -> bool {
        self.is_removed(version)
            && self
                .refused_until
                .is_none_or(|last| last < version.min(Version::NEWEST))
    }

    /// Whether `version` has deprecated or removed it.
    pub fn applies(&self, version: Version) -> bool {
        self.is_removed(version) || self.deprecated.is_some_and(|since| since <= version)
    }
}

/// An edit that replaces a retired key and leaves scaling as it is.
#[derive(Debug)]
pub struct Rewrite {
    /// The value's new key in metadata, or [`Self::METRIC_TYPE`]. Without one it is dropped.
    pub to: Option<Name>,
    /// Metadata to add.
    pub set: Box<[(Name, Name)]>,
    pub(super) when: Expr,
}

impl Rewrite {
    pub const METRIC_TYPE: Name = "metricType";
}

impl Scaler {
    pub fn exists_in(&self, version: Version) -> bool {
        self.since <= version && self.removed.is_none_or(|removed| version < removed)
    }

    /// Whether the catalog describes this scaler in `version` well enough to deny.
    pub fn is_exact(&self, version: Version) -> bool {
        (self.exact..=Version::NEWEST).contains(&version)
    }

    /// The releases that have it, of those that the catalog covers in full.
    pub fn covered_releases(&self) -> impl Iterator<Item = Version> {
        releases().filter(|&release| release >= OLDEST_COVERED && self.exists_in(release))
    }

    /// The values that the trigger's `metricType` may have; any, if empty.
    pub fn metric_types(&self, version: Version) -> &[Name] {
        self.metric_types.at(version)
    }

    pub fn parameters(&self, version: Version) -> impl Iterator<Item = &Parameter> + Clone {
        self.forms()
            .filter(move |parameter| parameter.span.contains(version))
    }

    /// The parameter that `version` fills from this key.
    pub fn reader(&self, source: Source, name: &str, version: Version) -> Option<&Parameter> {
        self.parameters(version).find(|parameter| {
            parameter
                .places(version)
                .any(|place| place.is(source, name))
        })
    }

    pub fn reads(&self, source: Source, name: &str, version: Version) -> bool {
        (self.open && source != Source::Auth) || self.reader(source, name, version).is_some()
    }

    /// Whether `version` takes `<name>FromEnv` for a value even if the variable is not there.
    pub fn defers(&self, name: &str, version: Version) -> bool {
        let reader = self.reader(Source::Env, name, version);
        reader.is_some_and(|parameter| self.parser_of(parameter, version) == Parser::Deferred)
    }

    /// The releases that read this key, oldest first.
    pub(super) fn releases_reading(
        &self,
        source: Source,
        name: &str,
    ) -> impl Iterator<Item = Version> + Clone {
        let places = self.forms().flat_map(|form| {
            form.places
                .iter()
                .map(|&(place, span)| (place, span.intersect(form.span)))
        });
        let spans: Vec<_> = places
            .filter(|(place, _)| place.is(source, name))
            .map(|(_, span)| span)
            .collect();
        releases().filter(move |&release| {
            self.exists_in(release) && spans.iter().any(|span| span.contains(release))
        })
    }

    /// Whether any release takes a key of this name as a credential.
    pub fn is_credential(&self, name: &str) -> bool {
        let credentials = self.forms().filter(|parameter| parameter.credential);
        credentials
            .flat_map(|parameter| &parameter.places)
            .any(|(place, _)| place.name == name)
    }

    /// The metadata keys that hold a network address.
    pub fn addresses(&self) -> impl Iterator<Item = Name> {
        let newest_forms = self
            .slots
            .iter()
            .take(self.parameter_count)
            .filter_map(|slot| slot.first());
        newest_forms
            .filter(|parameter| parameter.address)
            .flat_map(|parameter| &parameter.places)
            .filter(|(place, _)| place.source == Source::Metadata)
            .map(|(place, _)| place.name)
    }

    /// The parameters that a condition is about.
    pub fn subjects(
        &self,
        condition: &Condition,
        version: Version,
    ) -> impl Iterator<Item = &Parameter> {
        condition
            .subjects
            .iter()
            .filter_map(move |&slot| self.form(slot, version))
    }

    pub(super) fn conditions(&self, version: Version) -> impl Iterator<Item = &Condition> {
        self.conditions
            .iter()
            .filter(move |condition| condition.span.contains(version))
    }

    pub(super) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let guards = self
            .forms()
            .filter_map(|parameter| parameter.guard.as_deref());
        let conditions = self.conditions.iter().map(|condition| &condition.when);
        let rewrites = self
            .retired
            .iter()
            .filter_map(|retired| Some(&retired.rewrite.as_ref()?.when));
        let meanings = self.meanings.iter().map(|meaning| &meaning.when);
        guards.chain(conditions).chain(rewrites).chain(meanings)
    }

    pub(super) fn form(&self, slot: usize, version: Version) -> Option<&Parameter> {
        self.slots
            .get(slot)?
            .iter()
            .find(|parameter| parameter.span.contains(version))
    }

    pub(super) fn parser_of(&self, parameter: &Parameter, version: Version) -> Parser {
        parameter.parser.unwrap_or_else(|| *self.parser.at(version))
    }

    pub(super) fn syntax_of(&self, parameter: &Parameter, version: Version) -> Syntax {
        parameter
            .kind
            .syntax(self.parser_of(parameter, version), version)
    }

    fn forms(&self) -> impl Iterator<Item = &Parameter> + Clone {
        self.slots.iter().take(self.parameter_count).flatten()
    }
}
