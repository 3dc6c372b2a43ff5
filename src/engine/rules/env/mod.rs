//! The target, its container, and the env that KEDA builds from it.

mod target_not_found;

use super::Rule;

pub static RULES: &[&Rule] = &[&target_not_found::RULE];
