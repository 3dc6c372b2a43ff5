use super::faults;
use crate::engine::{
    catalog::Problem,
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "conflicting-parameters",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A trigger has settings that exclude each other",
    explanation: "KEDA refuses the trigger, and the object does not scale. The finding names both \
        settings; keep one.",
    example: Example(
        r#"
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: kafka
       metadata:
         bootstrapServers: kafka.kafka:9092
         consumerGroup: worker
         topic: jobs
-        allowIdleConsumers: "true"
         limitToPartitionsWithLag: "true"
"#,
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    findings.extend(faults::conditions(&RULE, context, Problem::Conflict));
}
