use crate::engine::{
    finding::{Finding, Severity},
    model::{FieldPath, is_dns_label},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    version::Version,
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "invalid-name",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A ScaledObject's name, or its HPA's, is too long or not a valid name",
    explanation: "KEDA puts the object's name in a label, which holds 63 characters. KEDA 2.20's \
        webhook also limits the HPA's name to 63 characters. That name is `keda-hpa-<name>` by \
        default. KEDA's operator has no such limit, so before 2.20 a longer HPA name is only a \
        warning.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: warehouse-inventory-reconciliation-nightly-export-worker}
 spec:
   scaleTargetRef: {name: worker}
+  advanced:
+    horizontalPodAutoscalerConfig: {name: inventory-export}
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

const LONGEST_LABEL: usize = 63;
const HPA_NAME_LIMITED_SINCE: Version = Version::v2(20);

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let (Some(scaled), Some(hpa)) = (context.scaled_object(), context.object.hpa_name()) else {
        return;
    };
    let length = context.object.key.name.len();
    let hpa_path = || FieldPath::of("spec.advanced.horizontalPodAutoscalerConfig.name");

    if length > LONGEST_LABEL {
        let message = format!(
            "the name has {length} characters, and KEDA puts it in a label, which holds {LONGEST_LABEL}"
        );
        findings.push(
            RULE.finding(FieldPath::of("metadata.name"), message, "shorten it")
                .about("object"),
        );
    } else if hpa.len() > LONGEST_LABEL {
        let path = if scaled.custom_hpa_name().is_some() {
            hpa_path()
        } else {
            FieldPath::of("metadata.name")
        };
        let message = format!(
            "the HPA's name, {}, has {} characters, and KEDA allows {LONGEST_LABEL}",
            quoted(&hpa),
            hpa.len()
        );
        let help = "shorten the object's name, or set a short spec.advanced.horizontalPodAutoscalerConfig.name";
        let is_limited = context.keda.is_at_least(HPA_NAME_LIMITED_SINCE) == Some(true);
        findings.push(
            RULE.finding(path, message, help)
                .about("hpa length")
                .warning_if(!is_limited),
        );
    }
    if scaled
        .custom_hpa_name()
        .is_some_and(|name| !name.split('.').all(is_dns_label))
    {
        let message = format!("the API server will refuse an HPA named {}", quoted(&hpa));
        findings.push(
            RULE.finding(
                hpa_path(),
                message,
                "use lower-case letters, digits and inner dashes",
            )
            .about("hpa"),
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{document, paths};

    #[test]
    fn the_limits_are_exact() {
        let faults = |length, hpa: &str| {
            let spec =
                format!("spec: {{advanced: {{horizontalPodAutoscalerConfig: {{name: '{hpa}'}}}}}}");
            paths(
                &super::RULE,
                &document(
                    "keda.sh/v1alpha1",
                    "ScaledObject",
                    &format!("name: {}", "a".repeat(length)),
                    &spec,
                ),
            )
            .len()
        };
        assert_eq!(
            [
                faults(54, ""),
                faults(55, ""),
                faults(63, "a.b-1"),
                faults(64, "short")
            ],
            [0, 1, 0, 1]
        );
        assert_eq!(
            [
                faults(1, "Upper"),
                faults(1, "dash-"),
                faults(1, &"a".repeat(64))
            ],
            [1, 1, 1]
        );
    }
}
