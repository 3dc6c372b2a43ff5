//! The chain from `authenticationRef` to the values behind it.

mod empty_reference;
mod not_found;
mod source_not_found;

use super::Rule;

pub static RULES: &[&Rule] = &[&not_found::RULE, &empty_reference::RULE, &source_not_found::RULE];
