//! Whether KEDA has been told to stop.

use crate::{
    engine::{model::Mark, version::Version, wording::quoted},
    why::{
        cause::{Cause, Hold},
        state::State,
        wording::{kubectl, replicas},
    },
};

/// The release that added the annotations which act in one direction.
const ONE_WAY_SINCE: Version = Version::v2(18);

/// Whether KEDA has stopped polling, and removed the HPA.
pub fn is_stopped(state: &State) -> bool {
    state.scaled.metadata.deletion_timestamp.is_some()
        || is_on(state, Mark::Paused)
        || is_on(state, Mark::PausedReplicas)
}

/// KEDA takes any value for true that Go does not read as false.
pub fn is_on(state: &State, mark: Mark) -> bool {
    let is_read = match mark {
        // Until then, the annotation paused whatever its value.
        Mark::Paused if state.version < Version::v2(13) => return value(state, mark).is_some(),
        Mark::Paused => true,
        Mark::PausedReplicas => return !state.is_job() && value(state, mark).is_some(),
        _ => !state.is_job() && state.version >= ONE_WAY_SINCE,
    };
    let is_false = |value| matches!(value, "0" | "f" | "F" | "false" | "FALSE" | "False");
    is_read && value(state, mark).is_some_and(|value| !is_false(value))
}

fn value(state: &State, mark: Mark) -> Option<&str> {
    Some(
        state
            .scaled
            .metadata
            .annotations
            .as_ref()?
            .get(mark.name())?,
    )
}

pub fn causes(state: &State) -> Vec<Cause> {
    let count = value(state, Mark::PausedReplicas).and_then(|count| count.parse::<i32>().ok());
    let at_count = count.map(|count| format!(" at {}", replicas(count)));
    let at_count = format!("scaling is paused{}", at_count.unwrap_or_default());
    let forcing = match state.idle_replicas() < state.min_replicas().max(1) {
        true => Hold::Limited,
        false => Hold::Healthy,
    };
    let switches = [
        (Mark::PausedReplicas, Hold::Paused, "paused", &*at_count),
        (Mark::Paused, Hold::Paused, "paused", "scaling is paused"),
        (
            Mark::PausedScaleOut,
            Hold::Paused,
            "paused-scale-out",
            "scaling up is paused",
        ),
        (
            Mark::PausedScaleIn,
            Hold::Paused,
            "paused-scale-in",
            "scaling down is paused",
        ),
        (
            Mark::ForceActivation,
            forcing,
            "activation-forced",
            "it is kept active",
        ),
    ];
    let set = switches
        .into_iter()
        .filter(|(mark, ..)| is_on(state, *mark));
    let paused = set.map(|(mark, hold, rule, effect)| {
        let (name, value) = (mark.name(), value(state, mark).unwrap_or_default());
        let removal = kubectl("annotate", &state.key, &format!("{name}-"));
        hold.by(
            rule,
            format!("{effect} by the annotation {name}"),
            format!("remove it, in Git too if it comes from there: {removal}"),
        )
        .seen([format!("its value is {}", quoted(value))])
    });
    being_deleted(state).into_iter().chain(paused).collect()
}

fn being_deleted(state: &State) -> Option<Cause> {
    let since = state.scaled.metadata.deletion_timestamp.as_ref()?;
    let cause = Hold::Broken.by(
        "being-deleted",
        format!("{} is being deleted", state.key),
        "apply it again once it is gone; if it stays, see that KEDA's operator runs, which removes its finalizer",
    );
    Some(cause.seen([format!("its deletionTimestamp is {}", since.0)]))
}
