//! What each scaler accepts, by KEDA version. `docs/catalog.md` describes the data.

mod bugs;
mod describe;
mod digest;
mod expression;
mod fault;
#[cfg(fuzzing)]
pub mod fuzz;
mod inputs;
mod json_schema;
mod judge;
mod load;
mod metric;
mod place;
mod releases;
mod scaler;
mod schema;
mod syntax;
#[cfg(test)]
mod tests;
mod unread;
mod vocabulary;
mod wording;

use std::sync::LazyLock;

pub use bugs::{Bug, Harm, bugs_of};
pub use digest::Digest;
pub use fault::{Cause, Fault, Flaw};
pub use inputs::{Inputs, Read, Value};
pub use json_schema::or_placeholder;
pub use metric::{Measure, Metric};
pub use place::{Place, Source};
pub use releases::OLDEST_COVERED;
pub use scaler::{Condition, Parameter, Problem, Retired, Rewrite, Scaler};
pub use schema::Schema;
pub use syntax::{Schedule, is_loopback, quantity, time_zone, url_password};
pub use unread::Reason;
use vocabulary::Vocabulary;

/// A string from the catalog's files.
type Name = &'static str;

struct Catalog {
    /// Sorted by name.
    scalers: Vec<Scaler>,
    vocabulary: Vocabulary,
    bugs: bugs::Bugs,
}

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let scalers = include!(concat!(env!("OUT_DIR"), "/scalers.rs"));
    let fragments = include!(concat!(env!("OUT_DIR"), "/fragments.rs"));
    let bugs = include_str!(concat!(env!("OUT_DIR"), "/bugs.json"));
    // The files are part of the binary, and every test loads them.
    load::catalog(scalers, fragments, bugs).unwrap_or_else(|error| panic!("{error}"))
});

/// The scaler for a trigger's `type`, whichever releases have it.
pub fn scaler(name: &str) -> Option<&'static Scaler> {
    let index = scalers().binary_search_by_key(&name, |scaler| scaler.name);
    scalers().get(index.ok()?)
}

/// Every scaler, by name.
pub fn scalers() -> &'static [Scaler] {
    &CATALOG.scalers
}
