use crate::engine::{
    finding::{Finding, Severity},
    model::FieldPath,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "resource-triggers-need-minimum",
    severity: Severity::Error,
    impact: Impact::Misbehaves,
    summary: "`cpu` and `memory` are the only triggers, and the minimum is zero",
    explanation: "With no pods there is no usage to measure, so these triggers can never wake a workload. \
        KEDA's webhook refuses this for a Deployment or StatefulSet. For other kinds it only warns.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
+  minReplicaCount: 1
   triggers:
     - type: cpu
       metricType: Utilization
       metadata: {value: '75'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(scaled) = context.scaled_object() else {
        return;
    };
    if scaled.min_replica_count.unwrap_or(0) == 0 && scaled.has_only_resource_triggers() {
        let finding = RULE.finding(
            FieldPath::of("spec.minReplicaCount"),
            "minReplicaCount is 0, which is also its default, but cpu and memory triggers cannot scale up from zero",
            "set minReplicaCount to 1 or more, or add a trigger of another type",
        );
        findings.push(finding.warning_if(!scaled.has_standard_target()));
    }
}
