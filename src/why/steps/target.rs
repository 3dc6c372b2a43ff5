//! Whether the target gets the pods that it is set to.

use super::pods;
use crate::why::{
    cause::{Cause, ScalingState},
    readings::TriggerValue,
    state::{State, Workload},
    wording::{condition, kubectl},
};

pub fn causes(state: &State, target: &Workload) -> Vec<Cause> {
    let mut causes = Vec::from_iter(creation_failure(state, target));
    causes.extend(pods::causes(state, &target.pods));
    causes.extend(stuck_rollout(target));
    causes
}

/// A Deployment has a condition for it. A StatefulSet has only an Event, which outlives the failure.
fn creation_failure(state: &State, target: &Workload) -> Option<Cause> {
    if let Some(failure) = target.conditions.when_true("ReplicaFailure") {
        let cause = pods::not_created(&target.key, &failure.message);
        return Some(cause.seen([condition(&target.key, failure)]));
    }
    let event = target
        .events
        .iter()
        .find(|event| event.reason == "FailedCreate")?;
    let is_short = target.existing.unwrap_or(0) < target.desired;
    is_short.then(|| pods::not_created(&target.key, &event.message).seen([state.cite(event)]))
}

fn stuck_rollout(target: &Workload) -> Option<Cause> {
    let progress = target.conditions.when_false("Progressing")?;
    (progress.reason == "ProgressDeadlineExceeded" && target.desired > 0).then(|| {
        let message = format!(
            "the rollout of {} is stuck, so a share of any new replicas is of a version that does not start",
            target.key
        );
        let help = format!(
            "fix the new version or roll it back; see {}",
            kubectl("describe", &target.key, "")
        );
        ScalingState::Broken.by("rollout-stuck", message, help).seen([condition(&target.key, progress)])
    })
}

/// Until they are overdue, pods that give no reason may still be starting.
pub fn none_ready(state: &State, readings: &[TriggerValue]) -> Option<Cause> {
    let target = state.target.as_ref()?;
    let count = target
        .existing
        .filter(|&count| count > 0 && target.desired > 0 && target.ready == Some(0))?;
    let multiplied = readings.iter().find(|reading| reading.multiplier.is_some());
    let cause = ScalingState::Limited.by(
        "no-ready-pod",
        format!("no pod of {} is ready yet (0 of {count})", target.key),
        format!(
            "wait, or see their Events and probes: {}",
            kubectl("describe", &target.key, "")
        ),
    );
    Some(cause.seen(multiplied.map(|reading| {
        format!(
            "the HPA multiplies {} by the ready pods, so it scales down to the minimum meanwhile",
            reading.title
        )
    })))
}
