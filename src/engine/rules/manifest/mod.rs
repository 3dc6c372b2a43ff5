//! Faults of a file that the API server would refuse or hide.

use super::Rule;

pub static RULES: &[&Rule] = &[];
