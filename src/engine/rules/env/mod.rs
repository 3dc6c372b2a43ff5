//! The target, its container, and the env that KEDA builds from it.

mod container_not_found;
mod key_missing;
mod source_not_found;
mod target_not_found;
mod variable_missing;

pub use target_not_found::RULE as TARGET_NOT_FOUND;

use super::Rule;

pub static RULES: &[&Rule] = &[
    &target_not_found::RULE,
    &container_not_found::RULE,
    &source_not_found::RULE,
    &key_missing::RULE,
    &variable_missing::RULE,
];
