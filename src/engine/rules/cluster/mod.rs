//! What breaks scaling from outside the object.

use super::Rule;

pub static RULES: &[&Rule] = &[];
pub static INSTALLATION: &[&Rule] = &[];
