//! Whether KEDA's operator runs, and acts on the object.

use super::{findings::OPERATOR_MISSING, pods};
use crate::why::{
    cause::{Cause, ScalingState},
    readings::TriggerValue,
    state::{State, Workload},
    wording::{self, kubectl, span},
};

pub fn causes(state: &State, readings: &[TriggerValue]) -> Vec<Cause> {
    // Every external value passes through an operator, so one that gives values is only out of sight.
    let gives_values = (readings.iter()).any(|own| !own.is_resource && own.value.is_some());
    let missing = (state.findings.iter())
        .filter(|finding| finding.rule.id == OPERATOR_MISSING)
        .filter(|finding| !(gives_values && finding.path.to_string() == "spec"))
        .map(|finding| ScalingState::Broken.by_finding(finding));
    missing
        .chain(state.operator.iter().filter_map(down))
        .chain(state.has_silent_operator.then(|| silent(state)))
        .collect()
}

/// The metrics server holds a request for as long as it cannot reach the operator.
fn silent(state: &State) -> Cause {
    let cause = ScalingState::Broken.by(
        "operator-not-answering",
        "KEDA gives no value for its trigger: the operator hangs, or waits for the trigger's server",
        format!("read {}, and restart the operator if it has stopped polling", state.operator_log()),
    );
    cause.seen(["a request to the external metrics API got no answer in time".into()])
}

pub fn down(operator: &Workload) -> Option<Cause> {
    let title = operator.key.in_full();
    if operator.desired == 0 {
        let help = format!(
            "start it: {}",
            kubectl("scale", &operator.key, "--replicas=1")
        );
        let message = "KEDA's operator is scaled to zero, so nothing acts on this object";
        let cause = ScalingState::Broken.by("operator-down", message, help);
        return Some(cause.seen([format!("{title} has replicas: 0")]));
    }
    if operator.ready != Some(0) {
        return None;
    }
    let cause = ScalingState::Broken.by(
        "operator-down",
        "KEDA's operator has no ready pod, so nothing acts on this object",
        format!(
            "see why its pod is not ready: {}",
            kubectl("logs", &operator.key, "--previous")
        ),
    );
    let failure = operator.conditions.when_true("ReplicaFailure");
    let troubles = operator.pods.iter().filter_map(pods::trouble);
    Some(
        cause
            .seen([format!("{title} has 0 of {} pods ready", operator.desired)])
            .seen(failure.map(|failure| wording::condition("it", failure)))
            .seen(troubles.map(|trouble| trouble.evidence).take(1)),
    )
}

/// KEDA sets `Ready` as soon as it sees an object.
pub fn never_reconciled(state: &State) -> Option<Cause> {
    let ready = state.conditions().get("Ready");
    if ready.is_some_and(|ready| ready.status != "Unknown" || !ready.reason.is_empty()) {
        return None;
    }
    let created = state.scaled.metadata.creation_timestamp.as_ref();
    let age = created.map(|time| format!("it was created {} ago", span(state.age(time.0))));
    let cause = ScalingState::Broken.by(
        "not-reconciled",
        format!("KEDA's operator has not acted on {}", state.key),
        format!(
            "see that the operator runs and that its WATCH_NAMESPACE covers this namespace, then read {}",
            state.operator_log()
        ),
    );
    Some(
        cause
            .seen(["its status does not say whether it is Ready".into()])
            .seen(age),
    )
}
