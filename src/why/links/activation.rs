//! The steps to and from zero, which KEDA takes itself and not through the HPA.

use jiff::SignedDuration;

use super::pause;
use crate::{
    engine::{
        model::{Entries, Mark, Text},
        wording::quoted,
    },
    why::{
        cause::{Cause, Hold},
        readings::Reading,
        state::State,
        wording::{number, replicas, span},
    },
};

pub fn cause(state: &State, readings: &[Reading]) -> Option<Cause> {
    let (active, count) = (state.conditions().get("Active")?, state.replicas()?);
    let sleeps = state.idle_replicas() < state.min_replicas().max(1);
    let cause = match &*active.status {
        "True" if count == 0 && !pause::is_on(state, Mark::PausedScaleOut) => not_woken(state),
        "False" if sleeps && count <= state.idle_replicas() => below_threshold(state, readings)?,
        "False" if sleeps && !pause::is_on(state, Mark::PausedScaleIn) => {
            cooling_down(state).or_else(|| not_stopped(state))?
        }
        _ => return None,
    };
    Some(cause.seen([state.cite_condition(active)]))
}

/// KEDA raises the count before it reports `Active`, so zero means that this failed or was undone.
fn not_woken(state: &State) -> Cause {
    match state.event("KEDAScaleTargetActivationFailed") {
        Some(event) => scale_refused(state, "up from zero").seen([state.cite(event)]),
        None => Hold::Broken.by(
            "held-at-zero",
            "a trigger is active, and yet the target has 0 replicas",
            "see whether a deploy tool or another controller sets `spec.replicas` back to 0, and remove that field from the manifest",
        ),
    }
}

fn not_stopped(state: &State) -> Option<Cause> {
    let event = state.event("KEDAScaleTargetDeactivationFailed")?;
    Some(scale_refused(state, "down to zero").seen([state.cite(event)]))
}

fn scale_refused(state: &State, direction: &str) -> Cause {
    Hold::Broken.by(
        "scale-refused",
        format!("KEDA fails to scale the target {direction}"),
        format!(
            "see that KEDA may update the target's `scale`, and that no admission policy refuses it; {} has more",
            state.operator_log()
        ),
    )
}

fn below_threshold(state: &State, readings: &[Reading]) -> Option<Cause> {
    readings
        .iter()
        .filter(|own| !own.is_resource)
        .find_map(|reading| {
            let value = reading.value.filter(|&value| value > 0.0)?;
            let (name, threshold) = match reading.index {
                Some(index) => threshold(&state.spec().triggers.get(index)?.metadata)?,
                None => (
                    "activationTarget",
                    &*state.spec().modifiers()?.activation_target,
                ),
            };
            // Above it, the next poll will wake the workload.
            threshold
                .trim()
                .parse()
                .ok()
                .filter(|&limit: &f64| value <= limit)?;
            Some(Hold::Limited.by(
            "below-activation",
            format!(
                "it stays at {}: {} has {}, which is not above its activation threshold",
                replicas(state.idle_replicas()),
                reading.title,
                number(value)
            ),
            "lower the threshold, if so little work should wake the workload",
        )
        .seen([format!("{} is {}", quoted(name), quoted(threshold))]))
        })
}

/// Each scaler has its own name for it, and all of them start alike.
fn threshold(metadata: &Entries<Text>) -> Option<(&str, &str)> {
    let (name, value) = metadata
        .iter()
        .find(|(name, _)| name.starts_with("activation"))?;
    Some((name, value))
}

fn cooling_down(state: &State) -> Option<Cause> {
    let last_active = state.scaled.status.last_active_time.as_ref();
    let (field, seconds, since) = match last_active.and_then(|time| time.parse().ok()) {
        Some(time) => ("cooldownPeriod", state.spec().cooldown(), time),
        None => (
            "initialCooldownPeriod",
            state.spec().initial_cooldown_period.unwrap_or(0),
            state.scaled.metadata.creation_timestamp.as_ref()?.0,
        ),
    };
    let left = SignedDuration::from_secs(seconds.into()).checked_sub(state.age(since))?;
    let message = format!(
        "no trigger is active, and KEDA waits another {} before it scales to {}",
        span(left),
        state.idle_replicas()
    );
    let help = format!("wait, or shorten `{field}`, which is {seconds} seconds");
    left.is_positive()
        .then(|| Hold::Limited.by("cooling-down", message, help))
}
