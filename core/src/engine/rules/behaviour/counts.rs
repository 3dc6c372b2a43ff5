//! Replica counts that KEDA and the HPA do not keep.

use crate::engine::{
    finding::{Finding, Severity},
    model::{FieldPath, Scaled},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static IDLE: Rule = Rule {
    id: "idle-count-above-zero",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "`idleReplicaCount` is above zero",
    explanation: "KEDA scales down to the idle count, the HPA raises it to the minimum again, and \
        pods keep starting and stopping. The HPA leaves a workload alone only when it has zero \
        replicas.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
-  idleReplicaCount: 1
+  idleReplicaCount: 0
   minReplicaCount: 3
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub static SCALE_DOWN: Rule = Rule {
    id: "scale-down-disabled",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "Scaling down is disabled, and nothing else lowers the count",
    explanation: "With a minimum above zero, only the HPA scales down. With `selectPolicy: Disabled` it may \
        not, so the workload keeps the highest count that it ever had. If that is meant, ignore this \
        rule on the object.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   minReplicaCount: 2
   advanced:
     horizontalPodAutoscalerConfig:
       behavior:
-        scaleDown: {selectPolicy: Disabled}
+        scaleDown: {stabilizationWindowSeconds: 1800}
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub static FALLBACK: Rule = Rule {
    id: "fallback-above-maximum",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "`fallback.replicas` is above `maxReplicaCount`",
    explanation: "KEDA falls back by giving the HPA a metric, and the HPA never goes past its maximum.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   maxReplicaCount: 5
-  fallback: {failureThreshold: 3, replicas: 8}
+  fallback: {failureThreshold: 3, replicas: 5}
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

fn counted<'c>(context: &'c RuleContext) -> Option<&'c Scaled> {
    context
        .scaled_object()
        .filter(|_| context.object.has_known_counts())
}

pub(super) fn idle(context: &RuleContext, findings: &mut Vec<Finding>) {
    if let Some(scaled) = counted(context)
        && let Some(idle) = scaled.idle_replica_count
        && (1..scaled.minimum()).contains(&idle)
    {
        findings.push(IDLE.finding(
            FieldPath::of("spec.idleReplicaCount"),
            format!("idleReplicaCount is {idle}, and the HPA keeps raising that to minReplicaCount, so pods start and stop"),
            "set idleReplicaCount to 0, or remove it and lower minReplicaCount",
        ));
    }
}

pub(super) fn scale_down(context: &RuleContext, findings: &mut Vec<Finding>) {
    if let Some(scaled) = counted(context)
        && let Some(rules) = scaled
            .behavior()
            .and_then(|behavior| behavior.scale_down.as_ref())
        && rules.select_policy.as_deref() == Some("Disabled")
        && !scaled.can_idle()
        && scaled.minimum() < scaled.maximum()
    {
        findings.push(SCALE_DOWN.finding(
            FieldPath::of("spec.advanced.horizontalPodAutoscalerConfig.behavior.scaleDown.selectPolicy"),
            "selectPolicy is Disabled and minReplicaCount is above zero, so the count never comes down",
            "remove selectPolicy; to scale down slowly, set stabilizationWindowSeconds or policies",
        ));
    }
}

pub(super) fn fallback(context: &RuleContext, findings: &mut Vec<Finding>) {
    if let Some(scaled) = counted(context)
        && let Some(fallback) = &scaled.fallback
        && !matches!(
            fallback.behavior.as_str(),
            "currentReplicas" | "currentReplicasIfLower" | "scalingModifiers"
        )
        && fallback.replicas > scaled.maximum()
    {
        findings.push(FALLBACK.finding(
            FieldPath::of("spec.fallback.replicas"),
            format!(
                "fallback asks for {} replicas, and the HPA stops at {}",
                fallback.replicas,
                scaled.maximum()
            ),
            "lower fallback.replicas, or raise maxReplicaCount",
        ));
    }
}
