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
mod size;
mod trigger_list;
mod trigger_options;

use super::Entry;

pub static RULES: &[Entry] = &[
    (&size::RULE, Some(size::check)),
    (&trigger_list::NO_TRIGGERS, Some(trigger_list::no_triggers)),
    (
        &trigger_list::DUPLICATE_NAME,
        Some(trigger_list::duplicate_name),
    ),
    (&trigger_options::RULE, Some(trigger_options::check)),
    (&replicas::RULE, Some(replicas::check)),
    (&resource_minimum::RULE, Some(resource_minimum::check)),
    (&fallback::RULE, Some(fallback::check)),
    (&modifiers::RULE, Some(modifiers::check)),
    (&formula::RULE, Some(formula::check)),
    (&names::RULE, Some(names::check)),
    (&behavior::RULE, Some(behavior::check)),
    (&intervals::RULE, Some(intervals::check)),
    (&annotations::RULE, Some(annotations::check)),
    (&rollout_strategy::RULE, Some(rollout_strategy::check)),
];
