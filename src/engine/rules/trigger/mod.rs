//! What the catalog says of each trigger.

mod conflicting_parameters;
mod deprecated_metric_name;
mod deprecated_parameter;
mod deprecated_scaler;
mod faults;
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
mod strays;
#[cfg(test)]
mod tests;
mod unknown_parameter;
mod unknown_trigger_type;
mod unsupported_metric_type;
mod unused_auth_parameter;

use super::Rule;
use crate::engine::{
    catalog::Scaler,
    resolve::{Case, Trigger},
};

pub static RULES: &[&Rule] = &[
    &unknown_trigger_type::RULE,
    &scaler_too_new::RULE,
    &removed_scaler::RULE,
    &missing_parameter::RULE,
    &invalid_parameter::RULE,
    &conflicting_parameters::RULE,
    &unsupported_metric_type::RULE,
    &removed_parameter::RULE,
    &deprecated_parameter::RULE,
    &deprecated_metric_name::RULE,
    &deprecated_scaler::RULE,
    &ineffective_parameter::RULE,
    &parameter_too_new::RULE,
    &legacy_parameter::RULE,
    &misplaced_parameter::RULE,
    &unknown_parameter::RULE,
    &unused_auth_parameter::RULE,
    &plaintext_credential::RULE,
];

/// The triggers whose type the catalog has, in any release.
fn known<'c>(case: &'c Case) -> impl Iterator<Item = (&'c Trigger<'c>, &'static Scaler)> {
    case.triggers
        .iter()
        .filter_map(|trigger| Some((trigger, trigger.scaler?)))
}

/// The triggers whose type this KEDA has.
fn served<'c>(case: &'c Case) -> impl Iterator<Item = (&'c Trigger<'c>, &'static Scaler)> {
    known(case).filter(|(_, scaler)| scaler.exists_in(case.keda.version))
}
