//! Whether KEDA has been told to stop.

use crate::{
    engine::{model::Mark, scaling::Pause, wording::quoted},
    why::{
        cause::{Cause, Hold},
        state::State,
        wording::{kubectl, replicas},
    },
};

/// Whether KEDA has stopped polling, and removed the HPA.
pub fn is_stopped(state: &State) -> bool {
    state.scaled.metadata.deletion_timestamp.is_some()
        || is_on(state, Mark::Paused)
        || is_on(state, Mark::PausedReplicas)
}

pub fn is_on(state: &State, mark: Mark) -> bool {
    let pause = Pause::of(|mark| value(state, mark), state.is_job(), state.version);
    match mark {
        Mark::PausedScaleIn => pause.scale_in,
        Mark::PausedScaleOut => pause.scale_out,
        Mark::ForceActivation => pause.forces_activation,
        Mark::PausedReplicas => pause.has_count,
        _ => pause.is_on,
    }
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
