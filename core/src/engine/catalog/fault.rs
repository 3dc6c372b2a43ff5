//! What the catalog finds wrong with a trigger.

use super::{Condition, Name, Parameter, Place, Problem, Read, Retired, Rewrite, Source};

/// Something that KEDA would refuse, has retired, or would not do as meant.
#[derive(Debug)]
pub struct Fault {
    pub cause: Cause,
    /// Everything that the fault depends on, and no more.
    pub reads: Vec<Read>,
    /// The places found without a value, where one would have helped.
    pub wanted: Vec<Read>,
    /// Whether the catalog is exact for this version.
    pub certain: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Cause {
    /// A parameter is required, always or by a condition.
    Missing(&'static Parameter, Option<&'static Condition>),
    Invalid(&'static Parameter, Place, Flaw),
    /// A target that is not above zero, or an HTTP address with no such scheme.
    Unusable(&'static Parameter, Place),
    /// A condition holds. The place is where its subject was given.
    Condition(&'static Condition, Option<Place>),
    /// With the edit that replaces the key, if one is safe for this trigger.
    Retired(&'static Retired, Option<&'static Rewrite>),
    MetricType,
}

/// What is wrong with a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    /// It is not what this describes.
    Malformed(&'static str),
    NotAllowed,
    Exclusive,
    OutOfBounds,
}

impl Fault {
    /// Whether it is a refusal of the value at this place.
    pub(super) fn refuses(&self, place: Place) -> bool {
        match self.cause {
            Cause::Invalid(_, at, _) => at == place,
            Cause::Condition(condition, _) => {
                condition.problem != Problem::Advice && self.reads.contains(&place.into())
            }
            _ => false,
        }
    }

    pub fn wants(&self, source: Source) -> bool {
        self.wanted
            .iter()
            .any(|read| matches!(read, Read::Parameter(wanted, _) if *wanted == source))
    }
}

impl Cause {
    /// The parameter or condition that it is about.
    pub fn subject(self) -> Name {
        match self {
            Self::Missing(parameter, _)
            | Self::Invalid(parameter, ..)
            | Self::Unusable(parameter, _) => parameter.name,
            Self::Condition(condition, _) => condition.id,
            Self::Retired(retired, _) => retired.place.name,
            Self::MetricType => Rewrite::METRIC_TYPE,
        }
    }

    /// Whether both are one fault, as two releases see it.
    pub fn is_like(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
            && self.subject() == other.subject()
    }
}
