//! Whether KEDA has been told to stop.

use crate::{
    engine::{model::MetadataKey, scaling::Pause, wording::quoted},
    why::{
        cause::{Cause, ScalingState},
        state::State,
        wording::{kubectl, replicas},
    },
};

/// Whether KEDA has stopped polling, and removed the HPA.
pub fn is_stopped(state: &State) -> bool {
    state.scaled.metadata.deletion_timestamp.is_some()
        || is_on(state, MetadataKey::Paused)
        || is_on(state, MetadataKey::PausedReplicas)
}

pub fn is_on(state: &State, key: MetadataKey) -> bool {
    let pause = Pause::of(|key| value(state, key), state.is_job(), state.version);
    match key {
        MetadataKey::PausedScaleIn => pause.scale_in,
        MetadataKey::PausedScaleOut => pause.scale_out,
        MetadataKey::ForceActivation => pause.forces_activation,
        MetadataKey::PausedReplicas => pause.has_count,
        _ => pause.is_on,
    }
}

fn value(state: &State, key: MetadataKey) -> Option<&str> {
    Some(state.scaled.metadata.annotations.get(key.name())?)
}

pub fn causes(state: &State) -> Vec<Cause> {
    let count =
        value(state, MetadataKey::PausedReplicas).and_then(|count| count.parse::<i32>().ok());
    let at_count = count.map(|count| format!(" at {}", replicas(count)));
    let at_count = format!("scaling is paused{}", at_count.unwrap_or_default());
    let forcing = match state.idle_replicas() < state.min_replicas().max(1) {
        true => ScalingState::Limited,
        false => ScalingState::Healthy,
    };
    let switches = [
        (
            MetadataKey::PausedReplicas,
            ScalingState::Paused,
            "paused",
            &*at_count,
        ),
        (
            MetadataKey::Paused,
            ScalingState::Paused,
            "paused",
            "scaling is paused",
        ),
        (
            MetadataKey::PausedScaleOut,
            ScalingState::Paused,
            "paused-scale-out",
            "scaling up is paused",
        ),
        (
            MetadataKey::PausedScaleIn,
            ScalingState::Paused,
            "paused-scale-in",
            "scaling down is paused",
        ),
        (
            MetadataKey::ForceActivation,
            forcing,
            "activation-forced",
            "it is kept active",
        ),
    ];
    let set = switches.into_iter().filter(|(key, ..)| is_on(state, *key));
    let paused = set.map(|(key, scaling, rule, effect)| {
        let (name, value) = (key.name(), value(state, key).unwrap_or_default());
        let removal = kubectl("annotate", &state.key, &format!("{name}-"));
        scaling
            .by(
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
    let cause = ScalingState::Broken.by(
        "being-deleted",
        format!("{} is being deleted", state.key),
        "apply it again once it is gone; if it stays, see that KEDA's operator runs, which removes its finalizer",
    );
    Some(cause.seen([format!("its deletionTimestamp is {}", since.0)]))
}
