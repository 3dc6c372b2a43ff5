use crate::engine::{
    finding::{Finding, Severity},
    model::FieldPath,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "ineffective-interval",
    severity: Severity::Note,
    impact: Impact::Advice,
    summary: "`pollingInterval` or `cooldownPeriod` has no effect",
    explanation: "Both govern only the step to and from zero replicas; `pollingInterval` also \
        refreshes cached metrics. Above zero replicas, the HPA does the scaling. Use its \
        `behavior` to change how fast. Many charts set both as a matter of course, so this is only \
        a note.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   minReplicaCount: 2
-  cooldownPeriod: 600
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(scaled) = context.scaled_object() else {
        return;
    };
    if scaled.can_idle() {
        return;
    }
    let mut fault = |field, help| {
        let message = format!("{field} has no effect, since the workload never scales to zero");
        findings.push(
            RULE.finding(FieldPath::of("spec").fields(field), message, help)
                .about(field),
        );
    };
    if scaled.polling_interval.is_some()
        && !scaled
            .triggers
            .iter()
            .any(|trigger| trigger.use_cached_metrics)
    {
        fault(
            "pollingInterval",
            "remove it, or set useCachedMetrics on a trigger",
        );
    }
    if scaled.cooldown_period.is_some() {
        fault(
            "cooldownPeriod",
            "remove it; to slow down scaling in, set the HPA behavior's scaleDown.stabilizationWindowSeconds",
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{paths, scaled_object};

    #[test]
    fn follows_kedas_webhook() {
        let count = |spec| {
            paths(
                &super::RULE,
                &scaled_object(&format!("pollingInterval: 5, cooldownPeriod: 5, {spec}")),
            )
            .len()
        };
        assert_eq!(count("minReplicaCount: 1"), 2);
        assert_eq!(
            count("minReplicaCount: 1, triggers: [{useCachedMetrics: true}]"),
            1
        );
        assert_eq!(
            [
                count("minReplicaCount: 0"),
                count("minReplicaCount: 1, idleReplicaCount: 0")
            ],
            [0, 0]
        );
    }
}
