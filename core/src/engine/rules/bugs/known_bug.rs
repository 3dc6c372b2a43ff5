use std::collections::HashSet;

use super::facts::Facts;
use crate::engine::{
    catalog::{self, Bug, Cause, Harm},
    finding::{Finding, Severity},
    model::FieldPath,
    resolve::{RuleContext, Trigger},
    rules::{Example, Impact, Rule, trigger::Found},
};

pub static RULE: Rule = Rule {
    id: "known-bug",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "This version of KEDA has a bug, and the object meets its condition",
    explanation: "The finding gives the symptom, a way round, the release that fixes it and a link. A bug \
        that is certain to stop the object or to crash the operator is an error if the exact version is known: \
        from `--keda-version`, or from an image tag that is a plain version. Otherwise it warns, since a vendor's \
        build may have the fix. Every other bug only warns.",
    example: Example(
        "
 # KEDA 2.17.0
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   minReplicaCount: 1
   fallback: {failureThreshold: 3, replicas: 4}
   triggers:
     - type: kubernetes-workload
+      metricType: AverageValue
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(facts) = Facts::of(context) else {
        return;
    };
    let version = context.keda.full_version;
    for bug in catalog::bugs_of(version).filter(|bug| bug.harm != Harm::Vulnerability) {
        // Several triggers may lead to one field of the object, or to one authentication.
        let mut seen = HashSet::new();
        let met = context
            .triggers
            .iter()
            .filter_map(|trigger| meet(bug, context, trigger, &facts));
        for finding in
            met.filter(|finding| seen.insert(finding.depends_on.clone()) || bug.needs_scaler)
        {
            let finding = Finding {
                message: format!("KEDA {version} has a bug: {}", bug.symptom),
                help: bug.help(version),
                ..finding.about(bug.id)
            };
            findings.push(match bug.harm {
                Harm::Stops => {
                    finding.doubtful_if(!context.keda.is_exact || version.is_past_catalog())
                }
                Harm::MayStop => finding.doubtful_if(true),
                Harm::Misscales => finding
                    .warning_if(true)
                    .doubtful_if(!context.keda.version_is_known),
                Harm::Rare | Harm::Vulnerability => finding.note(),
            });
        }
    }
}

/// A finding with no words yet, at the place where this trigger meets the bug's condition.
fn meet(bug: &Bug, context: &RuleContext, trigger: &Trigger, facts: &Facts) -> Option<Finding> {
    let holds = || bug.holds(|name| facts.get(name, trigger));
    if bug.needs_scaler {
        let scaler = trigger.scaler?;
        let fault = &scaler.meets(bug.id, trigger, context.keda.version)?;
        let Cause::Condition(condition, place) = fault.cause else {
            return None;
        };
        let found = Found {
            context,
            trigger,
            scaler,
            fault,
        };
        holds().then(|| found.condition(&RULE, condition, place))
    } else if bug.field == "authenticationRef" {
        let used = trigger.authentication.as_ref().filter(|_| holds())?;
        let finding = RULE.finding(trigger.path().fields(bug.field), "", "");
        Some(finding.depending_on(used.evidence()))
    } else {
        holds().then(|| RULE.finding(FieldPath::of(bug.field), "", ""))
    }
}
