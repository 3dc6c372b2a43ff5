use std::collections::HashSet;

use crate::engine::{
    finding::{Finding, Severity},
    installation::Presence,
    model::{FieldPath, MetadataKey},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "labels-not-watched",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "KEDA's operator selects objects by label, and leaves this one out",
    explanation: "From KEDA 2.21 on, `WATCH_LABEL_SELECTOR` limits an operator to some ScaledObjects, ScaledJobs \
        and HPAs, and `WATCH_LABEL_SELECTOR_FOR_TRIGGERAUTH` to some authentications. With several operators, \
        scaleguard judges an object by the one that selects it.",
    example: Example(
        "
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: keda-operator, namespace: keda}
 spec:
   template:
     spec:
       containers:
         - name: keda-operator
           image: keda:2.21.1
           env: [{name: WATCH_LABEL_SELECTOR, value: shard=a}]
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata:
   name: worker
+  labels: {shard: a}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let object = context.object;
    if context.scaled().is_none() || object.has_placeholder_in("metadata.labels") {
        return;
    }
    if let Presence::OtherLabels(operator) = &context.keda.presence {
        let message = "no KEDA operator's WATCH_LABEL_SELECTOR selects these labels, so nothing acts on this object";
        let help = "add the labels that an operator selects (watchLabelSelector in KEDA's chart)";
        findings.push(
            RULE.finding(FieldPath::of("metadata.labels"), message, help)
                .depending_on(operator.key.clone()),
        );
    }
    let Some((key, operator)) = context.keda.policies() else {
        return;
    };
    for used in &context.authentications {
        if !operator
            .watch_authentication_labels
            .matches(&used.object().labels)
            && !used.object().has_placeholder_in("metadata.labels")
        {
            let message = format!(
                "the operator's WATCH_LABEL_SELECTOR_FOR_TRIGGERAUTH leaves out {}, so the trigger gets nothing from it",
                used.key()
            );
            let help = "give the authentication the labels that it selects (watchLabelSelectorForTriggerauth in KEDA's chart)";
            let finding = RULE.finding(used.path(FieldPath::default()), message, help);
            findings.push(
                finding
                    .about(used.key())
                    .depending_on(used.evidence())
                    .doubtful_if(true),
            );
        }
    }
    if context.scaled_object().is_some()
        && object.known_metadata.has(MetadataKey::HpaExcludedLabels)
    {
        let excluded =
            HashSet::<_>::from_iter(object.known_metadata.list(MetadataKey::HpaExcludedLabels));
        let kept = object
            .labels
            .iter()
            .filter(|(name, _)| !excluded.contains(name.as_str()));
        if !operator.watch_labels.matches(
            &kept
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect(),
        ) {
            let message = "the HPA will lack a label that WATCH_LABEL_SELECTOR needs, so the operator will not see it";
            let finding = RULE.finding(
                MetadataKey::HpaExcludedLabels.annotation_path(),
                message,
                "do not exclude that label",
            );
            findings.push(
                finding
                    .about("HPA")
                    .depending_on(key.clone())
                    .doubtful_if(true),
            );
        }
    }
}
