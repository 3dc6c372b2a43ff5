use crate::engine::{
    finding::{Finding, Severity},
    model::FieldPath,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "invalid-scaling-modifiers",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "`scalingModifiers` lacks a formula or a usable target",
    explanation: "Once any field of `scalingModifiers` is set, KEDA needs a `formula`, and a `target` above \
        zero for its result. The metric type is `AverageValue` or `Value`, and `activationTarget` is \
        a number.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   advanced:
     scalingModifiers:
       formula: web * 2
+      target: '10'
   triggers:
     - type: kubernetes-workload
       name: web
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(modifiers) = context
        .scaled_object()
        .and_then(|scaled| scaled.modifiers())
    else {
        return;
    };
    let mut fault = |field, message: String, help| {
        findings.push(
            RULE.finding(
                FieldPath::of("spec.advanced.scalingModifiers").fields(field),
                message,
                help,
            )
            .about(field),
        );
    };

    if modifiers.formula.is_empty() {
        fault(
            "formula",
            "scalingModifiers has no formula".into(),
            "add one, or remove scalingModifiers",
        );
    }
    if modifiers.target.is_empty() && !modifiers.formula.is_empty() {
        fault(
            "target",
            "the formula has no target".into(),
            "set target to the value of the formula that one replica should handle",
        );
    } else if !modifiers.target.is_empty()
        && !is_number(&modifiers.target, |target| target > 0.0 || target.is_nan())
    {
        fault(
            "target",
            format!(
                "the target {} is not a number above zero",
                quoted(&modifiers.target)
            ),
            "give one such as \"10\"",
        );
    }
    if !modifiers.activation_target.is_empty() && !is_number(&modifiers.activation_target, |_| true)
    {
        fault(
            "activationTarget",
            format!("{} is not a number", quoted(&modifiers.activation_target)),
            "give one such as \"1\"",
        );
    }
    if !matches!(
        modifiers.metric_type.as_str(),
        "" | "AverageValue" | "Value"
    ) {
        fault(
            "metricType",
            format!(
                "a formula cannot have the metricType {}",
                quoted(&modifiers.metric_type)
            ),
            "use AverageValue or Value",
        );
    }
}

/// Go also reads hexadecimal floats, which get the benefit of the doubt.
fn is_number(text: &str, is_in_range: impl FnOnce(f64) -> bool) -> bool {
    text.parse().is_ok_and(is_in_range) || (text.contains(['x', 'X']) && text.contains(['p', 'P']))
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{paths, scaled_object};

    #[test]
    fn checks_each_field() {
        for (modifiers, expected) in [
            ("", &[][..]),
            (
                "formula: '1', target: '0.5', activationTarget: '-1', metricType: Value",
                &[],
            ),
            ("target: '1'", &["formula"]),
            ("formula: '1', target: '0'", &["target"]),
            (
                "formula: '1', target: 500m, activationTarget: few, metricType: Utilization",
                &["target", "activationTarget", "metricType"],
            ),
        ] {
            let yaml = scaled_object(&format!("advanced: {{scalingModifiers: {{{modifiers}}}}}"));
            let expected: Vec<_> = expected
                .iter()
                .map(|field| format!("Error spec.advanced.scalingModifiers.{field}"))
                .collect();
            assert_eq!(paths(&super::RULE, &yaml), expected, "{modifiers}");
        }
    }
}
