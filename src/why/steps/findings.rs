//! What the rules find in the objects.

use super::secrets::NOT_SYNCED;
use crate::{
    engine::{
        finding::Finding,
        model::Kind,
        rule::Impact,
        rules::{KNOWN_BUG, TARGET_NOT_FOUND, UNCHECKED},
    },
    why::{
        cause::{Cause, ScalingState},
        state::State,
        wording::condition,
    },
};

/// These two have their own places in the chain.
pub const OPERATOR_MISSING: &str = "operator-missing";
const METRICS_API: &str = "metrics-api-unavailable";

/// A trigger's failure, and a rule whose finding would lead to it.
const EXPLANATIONS: [(&str, &str); 7] = [
    ("trigger-dns-failed", "short-service-name"),
    ("trigger-connection-refused", "loopback-address"),
    ("trigger-unreachable", "loopback-address"),
    ("trigger-query-rejected", "invalid-query"),
    ("trigger-identity-failed", "aws-role-missing"),
    ("trigger-identity-failed", "operator-lacks-azure-identity"),
    ("trigger-credentials-refused", "secret-access-restricted"),
];

pub fn is_unchecked(finding: &Finding) -> bool {
    finding.rule.id == UNCHECKED.id
}

/// Whether it is about the object, and no cause says it yet.
fn is_new(finding: &Finding, causes: &[Cause]) -> bool {
    // The link of the Secrets has more to say of a producer than this rule does.
    let is_said = |cause: &Cause| {
        cause.rule == finding.rule.id
            && (cause.rule == NOT_SYNCED || cause.subject.as_ref() == Some(&finding.subject))
    };
    !is_unchecked(finding)
        && ![OPERATOR_MISSING, METRICS_API].contains(&finding.rule.id)
        && !causes.iter().any(is_said)
}

/// What is sure to stop scaling. A mere warning is that only while KEDA has not shown otherwise.
pub fn faults(state: &State, keda_fails: bool, causes: &[Cause]) -> Vec<Cause> {
    let has_verdict = keda_fails || state.conditions().when_true("Ready").is_some();
    let is_certain = |finding: &Finding| {
        // At admission a missing target only warns, since it may be on its way.
        finding.is_error()
            || finding.rule.id == TARGET_NOT_FOUND.id
            || !(has_verdict || finding.doubtful)
    };
    let is_scaling =
        has_verdict && !keda_fails && causes.iter().all(|cause| cause.hold < ScalingState::Paused);
    let faults = (state.findings.iter())
        .filter(|finding| is_new(finding, causes) && finding.impact == Impact::Broken)
        .filter(|finding| is_certain(finding));
    faults
        .map(|finding| fault(state, is_scaling, finding))
        .collect()
}

fn fault(state: &State, is_scaling: bool, finding: &Finding) -> Cause {
    let mut cause = ScalingState::Broken.by_finding(finding);
    match &finding.depends_on {
        // KEDA makes the HPA only once it has found the target.
        Some(target) if finding.rule.id == TARGET_NOT_FOUND.id && state.hpa().is_some() => {
            cause.message = format!("{target} no longer exists, so there is nothing to scale");
            cause.help = format!("create it again, or delete {}", state.key);
        }
        Some(source)
            if is_scaling
                && (source.kind.is_authentication()
                    || matches!(source.kind, Kind::Secret | Kind::ConfigMap)) =>
        {
            cause.message +=
                "; KEDA still scales on what it read earlier, until a poll fails or it restarts";
        }
        _ => {}
    }
    cause
}

/// The warnings that would explain these failures, or any failure if none is understood.
pub fn suspects(state: &State, failures: &[Cause], causes: &[Cause]) -> Vec<Cause> {
    let explains = |finding: &Finding| match failures {
        [] => finding.impact == Impact::Broken,
        _ if finding.rule.id == KNOWN_BUG.id => finding.impact == Impact::Broken,
        _ => (failures.iter())
            .any(|failure| EXPLANATIONS.contains(&(&failure.rule, finding.rule.id))),
    };
    let suspects = state
        .findings
        .iter()
        .filter(|finding| is_new(finding, causes) && explains(finding));
    suspects
        .map(|finding| ScalingState::Broken.by_finding(finding))
        .collect()
}

pub fn metrics_api(state: &State) -> Option<Cause> {
    let finding = (state.findings.iter()).find(|finding| finding.rule.id == METRICS_API)?;
    let conditions = state.hpa_conditions();
    let symptom = conditions.when_false("ScalingActive");
    let symptom = symptom.filter(|symptom| symptom.reason != "ScalingDisabled");
    let cause = ScalingState::Broken.by(METRICS_API, &finding.message, &finding.help);
    Some(cause.seen(symptom.map(|symptom| condition("the HPA", symptom))))
}

/// The findings that are not among the causes, as notes.
pub fn others(state: &State, causes: &[Cause]) -> Vec<Cause> {
    let notes = state
        .reported
        .iter()
        .filter(|finding| is_new(finding, causes));
    notes
        .map(|finding| ScalingState::Healthy.by_finding(finding))
        .collect()
}

#[test]
fn the_rules_that_are_named_here_exist() {
    let explaining = EXPLANATIONS.map(|(_, rule)| rule);
    for id in explaining
        .into_iter()
        .chain([OPERATOR_MISSING, METRICS_API, NOT_SYNCED])
    {
        assert!(
            crate::engine::rules::all().any(|rule| rule.id == id),
            "{id}"
        );
    }
}
