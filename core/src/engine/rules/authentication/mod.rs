//! The chain from `authenticationRef` to the values behind it.

pub mod credential_removed;
mod deprecated_provider;
mod empty_reference;
mod file_path;
pub mod in_use;
mod key_missing;
mod not_found;
mod oauth2;
mod pod_identity;
mod producer_not_ready;
mod service_principal;
mod source_not_found;
mod token_audience;
mod vault_address;
mod vault_login;

pub use token_audience::RULE as TOKEN_AUDIENCE;

use super::Entry;

pub static RULES: &[Entry] = &[
    (&not_found::RULE, Some(not_found::check)),
    (&empty_reference::RULE, Some(empty_reference::check)),
    (&source_not_found::RULE, Some(source_not_found::check)),
    (&key_missing::RULE, Some(key_missing::check)),
    (&producer_not_ready::RULE, Some(producer_not_ready::check)),
    (&vault_login::RULE, Some(vault_login::check)),
    (&vault_address::RULE, Some(vault_address::check)),
    (&TOKEN_AUDIENCE, Some(token_audience::check)),
    (&file_path::RULE, Some(file_path::check)),
    (&pod_identity::RULE, Some(pod_identity::check)),
    (&oauth2::RULE, Some(oauth2::check)),
    (&service_principal::RULE, Some(service_principal::check)),
    (
        &deprecated_provider::DEPRECATED,
        Some(deprecated_provider::check),
    ),
    (&deprecated_provider::REMOVED, None),
    (&in_use::RULE, None),
    (&credential_removed::RULE, None),
];
