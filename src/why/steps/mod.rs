//! The chain from a trigger to a running pod, one link a file.
//!
//! A fault shows at every link after its own, so a link keeps quiet about a symptom that an earlier
//! one explains.

mod activation;
mod findings;
mod hpa;
mod jobs;
mod operator;
mod pause;
mod pods;
mod secrets;
mod target;
mod triggers;

pub use self::findings::is_unchecked;
use super::{
    cause::{Cause, ScalingState},
    readings::TriggerValue,
    state::State,
};
use crate::engine::failure::is_from_operator;

/// The notes that say why a healthy workload stays as it is.
pub const SETTLED: [&str; 2] = [hpa::AT_MINIMUM, hpa::WITHIN_TOLERANCE];

/// The causes in the order of the chain, and the notes among them.
pub fn follow(state: &State, readings: &[TriggerValue]) -> Vec<Cause> {
    let is_broken = |causes: &[Cause]| {
        causes
            .iter()
            .any(|cause| cause.hold == ScalingState::Broken)
    };
    let mut causes = pause::causes(state);
    let is_running = !pause::is_stopped(state);
    let is_failing = is_running && triggers::is_failing(state, readings);

    causes.extend(operator::causes(state, readings));
    // Without an operator, the object's status is as old as the outage.
    let is_current = is_running && !is_broken(&causes);
    causes.extend(secrets::causes(state, is_failing));
    causes.extend(findings::faults(state, is_failing, &causes));
    if is_current && is_failing {
        triggers::explain(state, readings, &mut causes);
    } else if is_current {
        causes.extend(triggers::past_failure(state));
        causes.extend(triggers::maybe_empty(state, readings));
        causes.extend(activation::may_hide_jobs(state));
    }
    if is_current && !is_broken(&causes) {
        causes.extend(operator::never_reconciled(state));
    }
    if is_running {
        causes.extend(findings::metrics_api(state));
    }

    let is_explained = !is_running || is_broken(&causes);
    causes.extend(
        state
            .target
            .iter()
            .flat_map(|own| target::causes(state, own)),
    );
    causes.extend(jobs::not_created(state));
    causes.extend(state.jobs.iter().flat_map(|own| jobs::causes(state, own)));
    if !is_explained && !state.is_job() {
        if !is_broken(&causes) {
            causes.extend(target::none_ready(state, readings));
        }
        causes.extend(activation::cause(state, readings));
        causes.extend(hpa::causes(state, readings));
    }
    causes.extend(findings::others(state, &causes));
    causes
}

/// The HPA follows the trigger that asks for most.
pub fn leader(readings: &[TriggerValue]) -> Option<&TriggerValue> {
    let asking = readings.iter().filter(|reading| reading.replicas.is_some());
    asking.rev().max_by_key(|reading| reading.replicas)
}

pub fn wanted(readings: &[TriggerValue]) -> Option<i32> {
    leader(readings)?.replicas
}

/// A request for a value makes KEDA poll the trigger, and a failed poll counts toward the fallback.
/// One that is known to get no answer would only keep the user waiting.
pub fn may_ask_for_values(state: &State) -> bool {
    let hpa = state.hpa_conditions();
    let inactive = hpa.when_false("ScalingActive");
    let is_cut_off = inactive.is_some_and(|own| {
        own.reason == "FailedGetExternalMetric" && !is_from_operator(&own.message)
    });
    !(triggers::is_reported_failing(&state.scaled)
        || is_cut_off
        || findings::metrics_api(state).is_some()
        || state.operator.as_ref().and_then(operator::down).is_some())
}
