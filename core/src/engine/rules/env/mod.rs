//! The target, its container, and the env that KEDA builds from it.

mod container_not_found;
mod key_missing;
mod source_not_found;
mod target_not_found;
mod variable_missing;

pub use target_not_found::RULE as TARGET_NOT_FOUND;

use super::Entry;

pub static RULES: &[Entry] = &[
    (&target_not_found::RULE, Some(target_not_found::check)),
    (&container_not_found::RULE, Some(container_not_found::check)),
    (&source_not_found::RULE, Some(source_not_found::check)),
    (&key_missing::RULE, Some(key_missing::check)),
    (&variable_missing::RULE, Some(variable_missing::check)),
];
