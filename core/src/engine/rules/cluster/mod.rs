//! What breaks scaling from outside the object.

mod aws_identity;
mod aws_role;
mod azure_identity;
mod csi_secret;
mod hpa_conflict;
mod metrics_api;
mod mode_label;
mod operator;
mod requests;
mod restricted_secrets;
mod scalable;
mod short_address;
mod target_conflict;
mod watched_labels;

use super::Entry;

pub static RULES: &[Entry] = &[
    (&target_conflict::RULE, Some(target_conflict::check)),
    (&hpa_conflict::RULE, Some(hpa_conflict::check)),
    (&requests::RULE, Some(requests::check)),
    (&scalable::RULE, Some(scalable::check)),
    (&aws_role::RULE, Some(aws_role::check)),
    (&restricted_secrets::RULE, Some(restricted_secrets::check)),
    (&csi_secret::RULE, Some(csi_secret::check)),
    (&short_address::RULE, Some(short_address::check)),
    (&watched_labels::RULE, Some(watched_labels::check)),
];

/// Faults that many objects share, and that no object can fix.
pub static INSTALLATION: &[Entry] = &[
    (&operator::RULE, Some(operator::check)),
    (&metrics_api::RULE, Some(metrics_api::check)),
    (&aws_identity::RULE, Some(aws_identity::check)),
    (&azure_identity::RULE, Some(azure_identity::check)),
    (&mode_label::RULE, Some(mode_label::check)),
];
