//! Whether the controllers that make the Secrets have done so.

use crate::why::{
    cause::{Cause, ScalingState},
    state::{SecretProducer, State},
    wording::{condition, kubectl},
};

/// Also the id of the rule that finds it, where a key is missing.
pub const NOT_SYNCED: &str = "secret-not-synced";

pub fn causes(state: &State, triggers_fail: bool) -> Vec<Cause> {
    let producers = state.producers.iter();
    producers
        .filter_map(|producer| cause(producer, triggers_fail))
        .collect()
}

fn cause(producer: &SecretProducer, triggers_fail: bool) -> Option<Cause> {
    let SecretProducer { key, secret, .. } = producer;
    let failure = ["Ready", "Synced", "SecretSynced"]
        .into_iter()
        .find_map(|name| producer.conditions.when_false(name));
    let (hold, rule, message) = match (failure, producer.secret_is_absent) {
        (None, false) => return None,
        (None, true) => (
            ScalingState::Broken,
            "secret-not-made",
            format!("{secret} does not exist: {key} has not made it"),
        ),
        (Some(_), true) => (
            ScalingState::Broken,
            NOT_SYNCED,
            format!("{secret} does not exist, because {key} has failed"),
        ),
        // The last good value may still work.
        (Some(_), false) => (
            if triggers_fail {
                ScalingState::Broken
            } else {
                ScalingState::Healthy
            },
            NOT_SYNCED,
            format!("{secret} may be out of date, because {key} has failed"),
        ),
    };
    let help = format!(
        "fix the {}, and see that its controller runs: {}",
        key.kind,
        kubectl("describe", key, "")
    );
    let evidence = failure.map(|failure| condition(key.in_full(), failure));
    Some(hold.by(rule, message, help).seen(evidence))
}
