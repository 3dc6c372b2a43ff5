use crate::engine::{
    finding::{Finding, Severity},
    model::{Kind, MetadataKey},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "invalid-pause-annotation",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A pause annotation has a value that KEDA cannot parse",
    explanation: "KEDA takes any value that is not a boolean for `true`, so `paused: 'no'` pauses. If \
        `paused-replicas` is not a whole number, KEDA removes the HPA and then fails, which leaves the \
        workload as it is.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata:
   name: worker
   annotations:
-    autoscaling.keda.sh/paused: 'no'
+    autoscaling.keda.sh/paused: 'false'
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

/// What Go reads as a boolean.
const BOOLEANS: [&str; 12] = [
    "1", "t", "T", "true", "TRUE", "True", "0", "f", "F", "false", "FALSE", "False",
];

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let known_metadata = &context.object.known_metadata;
    let mut fault = |key: MetadataKey, value, problem, help| {
        let message = format!("{} is {}, which is {problem}", key.name(), quoted(value));
        findings.push(
            RULE.finding(key.annotation_path(), message, help)
                .about(key.name()),
        );
    };
    let switches: &[MetadataKey] = match context.object.key.kind {
        Kind::ScaledObject => &[
            MetadataKey::Paused,
            MetadataKey::PausedScaleIn,
            MetadataKey::PausedScaleOut,
            MetadataKey::ForceActivation,
        ],
        Kind::ScaledJob => &[MetadataKey::Paused],
        _ => return,
    };
    for &key in switches {
        if let Some(value) = known_metadata
            .get(key)
            .filter(|value| !BOOLEANS.contains(value))
        {
            fault(
                key,
                value,
                "not a boolean, so KEDA takes it for true",
                "write \"true\" or \"false\"",
            );
        }
    }
    let is_count = |value: &str| value.parse::<i32>().is_ok_and(|count| count >= 0);
    if let Some(value) = known_metadata
        .get(MetadataKey::PausedReplicas)
        .filter(|value| !is_count(value) && context.scaled_object().is_some())
    {
        let help = "give a count such as \"0\", or remove the annotation to resume";
        fault(
            MetadataKey::PausedReplicas,
            value,
            "not a count, so KEDA stops scaling and then fails",
            help,
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{document, paths};

    #[test]
    fn paused_replicas_is_a_count() {
        let faults = |value| {
            let metadata =
                format!("name: a, annotations: {{autoscaling.keda.sh/paused-replicas: '{value}'}}");
            paths(
                &super::RULE,
                &document("keda.sh/v1alpha1", "ScaledObject", &metadata, "spec: {}"),
            )
            .len()
        };
        assert_eq!(
            ["0", "3", "", "true", "-1", "1.0"].map(faults),
            [0, 0, 1, 1, 1, 1]
        );
    }
}
