//! What the catalog says of each trigger.

use super::Rule;

pub static RULES: &[&Rule] = &[];
