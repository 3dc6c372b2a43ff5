//! Faults of a file that the API server would refuse or hide. The reader of files finds them.

mod document;
mod field;
mod repository;

pub use document::{DUPLICATE_KEY, DUPLICATE_OBJECT, REMOVED_API, SYNTAX};
pub use field::{INVALID_VALUE, MISSING_FIELD, UNKNOWN_FIELD, WRONG_TYPE};

pub use repository::{NOT_DEPLOYED, RENDER_FAILED, UNSUBSTITUTED_VARIABLE};

use super::Rule;

pub static RULES: &[&Rule] = &[
    &SYNTAX,
    &DUPLICATE_KEY,
    &DUPLICATE_OBJECT,
    &REMOVED_API,
    &UNKNOWN_FIELD,
    &WRONG_TYPE,
    &MISSING_FIELD,
    &INVALID_VALUE,
    &RENDER_FAILED,
    &NOT_DEPLOYED,
    &UNSUBSTITUTED_VARIABLE,
];
