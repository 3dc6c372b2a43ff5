//! The language of conditions. Parameters are referred to by their slot in the scaler.

mod parse;
mod pattern;
mod tokens;

pub use parse::{Scope, parse};
pub use pattern::Pattern;

use super::{Name, syntax::Type};
use crate::engine::version::Version;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    All(Box<[Expr]>),
    Any(Box<[Expr]>),
    Not(Box<Expr>),
    Given(usize),
    Written(Name),
    Newline(usize),
    Formula,

    Before(Version),
    OneOf(Text, Box<[Name]>),
    SameText(usize, usize),
    Compare(Number, Operator, Number),
    Has(usize, Name),
    /// A family of keys has the one that the second parameter names.
    HasKey(usize, usize),
    Matches(usize, Pattern),
    Is(usize, Type),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Text {
    Value(usize),
    Scheme(usize),
    Identity,
    MetricType,
    Strategy,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Value(usize),
    Length(usize),
    Literal(f64),
}

/// The other comparisons are these, mirrored or negated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Less,
    Equal,
    MultipleOf,
}

impl Expr {
    /// Holds when all of `parts` do, so always if there are none.
    pub fn all(parts: Vec<Self>) -> Self {
        Self::join(parts, Self::All)
    }

    fn join(parts: Vec<Self>, joined: fn(Box<[Self]>) -> Self) -> Self {
        match <[Self; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(parts) => joined(parts.into()),
        }
    }

    fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// Visits everything that is not `&&`, `||` or `!`.
    pub fn for_each_test(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|part| part.for_each_test(visit))
            }
            Self::Not(inner) => inner.for_each_test(visit),
            test => visit(test),
        }
    }
}
