//! What breaks scaling from outside the object.

mod aws_role;
mod azure_identity;
mod csi_secret;
mod hpa_conflict;
mod metrics_api;
mod operator;
mod requests;
mod restricted_secrets;
mod scalable;
mod short_address;
mod target_conflict;

use super::Rule;

pub static RULES: &[&Rule] = &[
    &target_conflict::RULE,
    &hpa_conflict::RULE,
    &requests::RULE,
    &scalable::RULE,
    &aws_role::RULE,
    &restricted_secrets::RULE,
    &csi_secret::RULE,
    &short_address::RULE,
];

/// Faults that many objects share, and that no object can mend.
pub static INSTALLATION: &[&Rule] = &[&operator::RULE, &metrics_api::RULE, &azure_identity::RULE];
