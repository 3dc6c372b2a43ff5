use super::faults;
use crate::engine::{
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "removed-parameter",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A trigger has a parameter that KEDA has removed",
    explanation: "KEDA refuses the trigger, or runs it as if the parameter were not there; the finding \
        says which. `scaleguard fix` makes the change where it cannot alter how the workload \
        scales.",
    example: Example(
        r#"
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
    let version = context.keda.version;
    findings.extend(faults::retired(&RULE, context, true, |retired, title| {
        let effect = if retired.is_ignored(version) {
            "ignores it"
        } else {
            "refuses the trigger"
        };
        Some(format!(
            "{title} was removed in KEDA {}, and {version} {effect}",
            retired.removed?
        ))
    }));
}
