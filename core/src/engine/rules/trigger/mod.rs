//! What the catalog says of each trigger.

mod conflicting_parameters;
mod deprecated_metric_name;
mod deprecated_parameter;
mod deprecated_scaler;
mod faults;
mod ignored;
mod ignored_identity;
mod ineffective_parameter;
mod invalid_parameter;
mod legacy_parameter;
mod misplaced_parameter;
mod missing_parameter;
mod parameter_too_new;
mod plaintext_credential;
mod removed_parameter;
mod removed_scaler;
mod scaler_too_new;
#[cfg(test)]
mod tests;
mod unknown_parameter;
mod unknown_trigger_type;
mod unsupported_metric_type;
mod unusable;
mod unused_auth_parameter;

pub(super) use faults::Found;

use super::Entry;
use crate::engine::{
    catalog::Scaler,
    resolve::{RuleContext, Trigger},
};

pub static RULES: &[Entry] = &[
    (
        &unknown_trigger_type::RULE,
        Some(unknown_trigger_type::check),
    ),
    (&scaler_too_new::RULE, Some(scaler_too_new::check)),
    (&removed_scaler::RULE, Some(removed_scaler::check)),
    (&missing_parameter::RULE, Some(missing_parameter::check)),
    (&invalid_parameter::RULE, Some(invalid_parameter::check)),
    (
        &conflicting_parameters::RULE,
        Some(conflicting_parameters::check),
    ),
    (
        &unsupported_metric_type::RULE,
        Some(unsupported_metric_type::check),
    ),
    (&unusable::TARGET, Some(unusable::check)),
    (&unusable::ADDRESS, None),
    (&unusable::IDENTITY, None),
    (&unusable::PARAMETER, None),
    (&removed_parameter::RULE, Some(removed_parameter::check)),
    (
        &deprecated_parameter::RULE,
        Some(deprecated_parameter::check),
    ),
    (
        &deprecated_metric_name::RULE,
        Some(deprecated_metric_name::check),
    ),
    (&deprecated_scaler::RULE, Some(deprecated_scaler::check)),
    (
        &ineffective_parameter::RULE,
        Some(ineffective_parameter::check),
    ),
    (&parameter_too_new::RULE, Some(parameter_too_new::check)),
    (&legacy_parameter::RULE, Some(legacy_parameter::check)),
    (&misplaced_parameter::RULE, Some(misplaced_parameter::check)),
    (&unknown_parameter::RULE, Some(unknown_parameter::check)),
    (
        &unused_auth_parameter::RULE,
        Some(unused_auth_parameter::check),
    ),
    (
        &plaintext_credential::RULE,
        Some(plaintext_credential::check),
    ),
    (&ignored_identity::RULE, Some(ignored_identity::check)),
];

/// The triggers whose type the catalog has, in any release.
fn known<'c>(context: &'c RuleContext) -> impl Iterator<Item = (&'c Trigger<'c>, &'static Scaler)> {
    context
        .triggers
        .iter()
        .filter_map(|trigger| Some((trigger, trigger.scaler?)))
}

/// The triggers whose type this KEDA has.
fn served<'c>(
    context: &'c RuleContext,
) -> impl Iterator<Item = (&'c Trigger<'c>, &'static Scaler)> {
    known(context).filter(|(_, scaler)| scaler.exists_in(context.keda.version))
}
