//! What the catalog is told about a trigger.

use super::{Digest, Name, Place, Source};

/// What a place holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    Missing,
    /// As written, even if empty.
    Text(&'a str),
    Digest(&'a Digest),
    /// Present and not blank, as from a vault.
    Opaque,
    /// Present or not, and anything at all: no fault follows from it.
    Unknown,
}

/// A resolved trigger.
pub trait Inputs {
    fn value(&self, source: Source, name: &str) -> Value<'_>;
    /// The least value, so an empty one if there is any, of the keys that start with `prefix`.
    fn metadata_under(&self, prefix: &str) -> Option<&str>;
    /// The `podIdentity` provider: `"none"` without one, `None` if unknown.
    fn identity(&self) -> Option<&str>;
    /// The trigger's `metricType`, if it has one.
    fn metric_type(&self) -> Option<&str>;
    /// Whether KEDA uses the trigger only as an input of `scalingModifiers`.
    fn feeds_formula(&self) -> bool;
    /// The strategy of the ScaledJob that it belongs to; empty in a ScaledObject.
    fn strategy(&self) -> &str {
        ""
    }
}

/// An input that a fault depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Read {
    Parameter(Source, Name),
    Identity,
}

impl From<Place> for Read {
    fn from(place: Place) -> Self {
        Self::Parameter(place.source, place.name)
    }
}
