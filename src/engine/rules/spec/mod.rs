//! What the object's own fields rule out.

mod annotations;
mod behavior;
mod fallback;
mod formula;
mod intervals;
mod modifiers;
mod names;
mod replicas;
mod resource_minimum;
mod rollout_strategy;
mod trigger_list;
mod trigger_options;

use super::Rule;

pub static RULES: &[&Rule] = &[
    &trigger_list::NO_TRIGGERS,
    &trigger_list::DUPLICATE_NAME,
    &trigger_options::RULE,
    &replicas::RULE,
    &resource_minimum::RULE,
    &fallback::RULE,
    &modifiers::RULE,
    &formula::RULE,
    &names::RULE,
    &behavior::RULE,
    &intervals::RULE,
    &annotations::RULE,
    &rollout_strategy::RULE,
];
