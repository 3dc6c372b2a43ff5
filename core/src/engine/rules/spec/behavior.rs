use crate::engine::{
    finding::{Finding, Severity},
    model::{FieldPath, ScalingRules},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "invalid-hpa-behavior",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "The HPA's `behavior` has a value that the API server refuses",
    explanation: "KEDA copies `behavior` into the HPA that it makes. The ScaledObject is accepted, the HPA is \
        not, and so nothing scales between the minimum and the maximum. A negative `tolerance` only warns, since a \
        cluster before Kubernetes 1.35 drops that field by default.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   advanced:
     horizontalPodAutoscalerConfig:
       behavior:
         scaleDown:
-          stabilizationWindowSeconds: 7200
+          stabilizationWindowSeconds: 3600
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(behavior) = context.scaled_object().and_then(|scaled| scaled.behavior()) else {
        return;
    };
    for (direction, rules) in [
        ("scaleUp", &behavior.scale_up),
        ("scaleDown", &behavior.scale_down),
    ] {
        for (policy, field, allowed) in rules.iter().flat_map(|rules| faults(rules)) {
            let path = FieldPath::of("spec.advanced.horizontalPodAutoscalerConfig.behavior")
                .fields(direction);
            let path = policy
                .into_iter()
                .fold(path, |path, index| path.fields("policies").index(index))
                .fields(field);
            let message = format!(
                "the API server will refuse KEDA's HPA for this {field}, so the workload will not scale"
            );
            findings.push(
                RULE.finding(path, message, format!("give {allowed}"))
                    .about(format_args!("{direction}/{field}"))
                    .warning_if(field == "tolerance"),
            );
        }
    }
}

/// The policy if it is in one, the field, and what is allowed there.
fn faults(rules: &ScalingRules) -> Vec<(Option<usize>, &'static str, &'static str)> {
    let window = rules.stabilization_window_seconds.unwrap_or(0);
    let select = rules.select_policy.as_deref().unwrap_or("Max");
    let is_negative =
        |text: &str| text.starts_with('-') && text.contains(|c| matches!(c, '1'..='9'));
    let mut checks = vec![
        (
            (0..=3600).contains(&window),
            None,
            "stabilizationWindowSeconds",
            "0 to 3600",
        ),
        (
            matches!(select, "Max" | "Min" | "Disabled"),
            None,
            "selectPolicy",
            "Max, Min or Disabled",
        ),
        (
            !rules
                .tolerance
                .as_ref()
                .is_some_and(|tolerance| is_negative(&tolerance.0)),
            None,
            "tolerance",
            "0 or more",
        ),
    ];
    for (index, policy) in rules.policies.iter().enumerate() {
        checks.extend([
            (
                matches!(policy.unit.as_str(), "Pods" | "Percent"),
                Some(index),
                "type",
                "Pods or Percent",
            ),
            (policy.value > 0, Some(index), "value", "1 or more"),
            (
                (1..=1800).contains(&policy.period_seconds),
                Some(index),
                "periodSeconds",
                "1 to 1800",
            ),
        ]);
    }
    checks
        .into_iter()
        .filter(|(holds, ..)| !holds)
        .map(|(_, policy, field, allowed)| (policy, field, allowed))
        .collect()
}
