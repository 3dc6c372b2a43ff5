use crate::engine::{
    finding::{Finding, Severity},
    model::FieldPath,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    version::Version,
};

pub static RULE: Rule = Rule {
    id: "invalid-fallback",
    severity: Severity::Error,
    impact: Impact::Misbehaves,
    summary: "`fallback` cannot work",
    explanation: "KEDA uses `fallback` when it cannot fetch a metric. The HPA reads `cpu` and \
        `memory` itself, so there must be another trigger. Before KEDA 2.18 the metric also had to \
        be an `AverageValue`, which only warns. The behavior `scalingModifiers` needs a formula. \
        KEDA refuses such an object from 2.17 on; before that, this only warns.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   minReplicaCount: 1
-  fallback: {failureThreshold: 3, replicas: 4}
   triggers:
     - type: cpu
       metricType: Utilization
       metadata: {value: '75'}
",
    ),
};

/// KEDA's webhook only logged these before.
const REFUSED_SINCE: Version = Version::v2(17);
const ANY_METRIC_TYPE_SINCE: Version = Version::v2(18);

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(scaled) = context.scaled_object() else {
        return;
    };
    let Some(fallback) = &scaled.fallback else {
        return;
    };
    let fault = |path, message: &str, help| {
        RULE.finding(FieldPath::of(path), message, help)
            .about(message)
            .warning_if(context.keda.version < REFUSED_SINCE)
            .doubtful_if(!context.keda.version_is_certain)
    };

    if fallback.failure_threshold < 0 || fallback.replicas < 0 {
        findings.push(fault(
            "spec.fallback",
            "fallback has a negative failureThreshold or replicas",
            "make both zero or more",
        ));
    }
    if fallback.behavior == "scalingModifiers"
        && scaled
            .modifiers()
            .is_none_or(|modifiers| modifiers.formula.is_empty())
    {
        let help = "add advanced.scalingModifiers.formula, or choose another behavior";
        findings.push(fault(
            "spec.fallback.behavior",
            "the fallback behavior scalingModifiers needs a formula",
            help,
        ));
    }

    let mut metrics = scaled
        .triggers
        .iter()
        .filter(|trigger| !trigger.is_resource());
    let only_values = match scaled.modifiers() {
        Some(modifiers) => modifiers.metric_type == "Value",
        None => metrics.all(|trigger| trigger.metric_type == "Value"),
    };
    if scaled.modifiers().is_none() && scaled.has_only_resource_triggers() {
        let help = "remove fallback, or add a trigger of another type";
        findings.push(fault(
            "spec.fallback",
            "fallback never applies to cpu and memory, and there is no other trigger",
            help,
        ));
    } else if only_values
        && !scaled.triggers.is_empty()
        && context.keda.version < ANY_METRIC_TYPE_SINCE
    {
        let help = "use metricType AverageValue, or upgrade KEDA";
        findings.push(
            fault(
                "spec.fallback",
                "before KEDA 2.18, fallback does not apply to metricType Value",
                help,
            )
            .warning_if(true),
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{TRIGGER, findings, paths, scaled_object};

    #[test]
    fn needs_a_formula_for_that_behavior_and_no_negative_count() {
        let with = |fallback| {
            scaled_object(&format!(
                "fallback: {{{fallback}}}, triggers: [{{{TRIGGER}}}]"
            ))
        };
        assert!(paths(&super::RULE, &with("failureThreshold: 0, replicas: 0")).is_empty());
        assert_eq!(
            paths(&super::RULE, &with("replicas: -1")),
            ["Error spec.fallback"]
        );
        assert_eq!(
            paths(&super::RULE, &with("behavior: scalingModifiers")),
            ["Error spec.fallback.behavior"]
        );
    }

    #[test]
    fn a_value_metric_warns_on_older_versions() {
        let yaml = scaled_object(&format!(
            "fallback: {{replicas: 1}}, triggers: [{{{TRIGGER}, metricType: Value}}]"
        ));
        let warns = |version| {
            findings(&yaml, Some(version))
                .iter()
                .any(|f| f.rule.id == super::RULE.id && !f.is_error())
        };
        assert_eq!((warns("2.17"), warns("2.18")), (true, false));
    }
}
