//! What the object's own fields rule out.

use super::Rule;

pub static RULES: &[&Rule] = &[];
