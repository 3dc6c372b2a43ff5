//! The chain from `authenticationRef` to the values behind it.

mod deprecated_provider;
mod empty_reference;
mod file_path;
pub mod in_use;
mod key_missing;
mod not_found;
mod oauth2;
mod pod_identity;
mod source_not_found;

use super::Rule;

pub static RULES: &[&Rule] = &[
    &not_found::RULE,
    &empty_reference::RULE,
    &source_not_found::RULE,
    &key_missing::RULE,
    &file_path::RULE,
    &pod_identity::RULE,
    &oauth2::RULE,
    &deprecated_provider::DEPRECATED,
    &deprecated_provider::REMOVED,
    &in_use::RULE,
];
