use super::faults;
use crate::engine::{
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "deprecated-parameter",
    severity: Severity::Error,
    impact: Impact::Deprecated,
    summary: "A trigger has a parameter that KEDA has deprecated",
    explanation: "It still works, and so does its replacement. Changing it now keeps the next upgrade of \
        KEDA from breaking the trigger. `scaleguard fix` makes the change where it cannot alter \
        how the workload scales.",
    example: Example(
        r#"
 # KEDA 2.17
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   minReplicaCount: 1
   triggers:
     - type: cpu
+      metricType: Utilization
       metadata:
-        type: Utilization
         value: "60"
"#,
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    findings.extend(faults::retired(&RULE, context, false, |retired, title| {
        let end = retired
            .removed
            .map(|removed| format!(", and {removed} removes it"))
            .unwrap_or_default();
        Some(format!(
            "{title} is deprecated since KEDA {}{end}",
            retired.deprecated?
        ))
    }));
}
