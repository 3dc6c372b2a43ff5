//! Why exactly this many replicas.

use super::{cause::Cause, readings::TriggerValue, state::State, steps};
use crate::engine::world::Lookup;

/// What keeps the count from the one that is asked for, by the id of the cause or note that says more.
const LIMITS: [(&str, &str); 9] = [
    ("at-maximum", "that is above the maximum"),
    ("at-minimum", "that is below the minimum"),
    ("paused-scale-in", "scaling down is paused"),
    ("paused-scale-out", "scaling up is paused"),
    ("scaling-disabled", "the HPA's policy forbids the change"),
    ("scaling-policy", "the HPA's policy limits each step"),
    (
        "stabilization-window",
        "the HPA goes by what was asked for during its window",
    ),
    ("within-tolerance", "that is within the HPA's tolerance"),
    (
        "cooling-down",
        "only KEDA scales to zero, after the cooldown",
    ),
];

/// `None` where the objects do not show it, as for a ScaledJob, whose values KEDA does not publish.
pub fn reason(state: &State, readings: &[TriggerValue], causes: &[Cause]) -> Option<String> {
    let current = state.replicas().filter(|_| !state.is_job())?;
    let has = |id: &str| causes.iter().any(|cause| cause.rule == id);
    let (hpa, is_active) = (
        state.hpa_conditions(),
        state.conditions().when_true("Active").is_some(),
    );
    let is_stopped =
        hpa.when_false("ScalingActive").is_some() || hpa.when_false("AbleToScale").is_some();
    let has_failure = readings.iter().any(|reading| reading.fails);
    let leader = steps::leader(readings).and_then(|own| Some((&own.title, own.replicas?)));
    Some(match leader {
        _ if has("paused") => "an annotation pauses scaling".into(),
        _ if has("fallback-active") => "the fallback stands in for the failing trigger".into(),
        _ if current == 0 && is_active => return None,
        _ if current == 0 => {
            "KEDA starts the first replica only once a poll finds a trigger active".into()
        }
        Some((title, wanted)) if has_failure => format!(
            "{title} asks for {wanted}, and while another trigger fails the count can rise but not fall"
        ),
        _ if matches!(state.hpa, Lookup::Absent) => {
            "there is no HPA, so nothing changes the count".into()
        }
        _ if is_stopped || has_failure => {
            "the HPA cannot work out a count, so it is frozen where it was".into()
        }
        None => return None,
        Some((title, wanted)) if wanted == current => format!("{title} asks for that many"),
        Some((title, wanted)) => {
            let limit = match LIMITS.iter().find(|(id, _)| has(id)) {
                Some((_, limit)) => limit,
                None if wanted == 0 && current == 1 => "the HPA stops at 1",
                None => "the HPA, which runs every 15 seconds, has yet to act on that",
            };
            format!("{title} asks for {wanted}, but {limit}")
        }
    })
}
