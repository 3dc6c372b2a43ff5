use crate::engine::{
    finding::{Finding, Severity},
    model::{FieldPath, Key, Kind, MetadataKey},
    policy::Mode,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "invalid-mode-label",
    severity: Severity::Warning,
    impact: Impact::Advice,
    summary: "The namespace's `scaleguard.io/mode` label is no mode",
    explanation: "The webhook ignores the label, and uses the mode of its configuration. The modes \
        are `warn`, `enforce` and `strict`, in lower case.",
    example: Example(
        "
 apiVersion: v1
 kind: Namespace
 metadata:
   name: default
-  labels: {scaleguard.io/mode: Strict}
+  labels: {scaleguard.io/mode: strict}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: aws}
 spec:
   podIdentity: {provider: aws}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let key = Key::new(Kind::Namespace, "", context.object.key.namespace.clone());
    if !key.name.is_empty()
        && let Some(namespace) = context.hints.get(&key).found()
        && let Some(label) = namespace.known_metadata.get(MetadataKey::Mode)
        && Mode::from_label(label).is_none()
    {
        let message = format!(
            "{key} has the label {}={}, which is no mode, so the webhook ignores it",
            MetadataKey::Mode.name(),
            quoted(label)
        );
        let help = "set it to warn, enforce or strict";
        let finding = RULE.finding(FieldPath::of("metadata.namespace"), message, help);
        findings.push(finding.about(&key).depending_on(key));
    }
}
