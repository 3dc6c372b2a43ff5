use crate::engine::{
    finding::{Finding, Severity},
    model::FieldPath,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "secret-not-synced",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "A Secret or one of its keys is missing, and the object that makes it is not ready",
    explanation: "A controller should create this Secret or ConfigMap from another object, such as \
        an ExternalSecret, but that object reports that it is not ready. It may be starting, so \
        this only warns. KEDA reads empty values until it has synced.",
    example: Example(
        "
 apiVersion: external-secrets.io/v1
 kind: ExternalSecret
 metadata: {name: broker}
 spec:
   data: [{secretKey: url, remoteRef: {key: broker}}]
-status:
-  conditions: [{type: Ready, status: 'False', reason: SecretSyncedError}]
 ---
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: broker}
 spec:
   secretTargetRef: [{parameter: host, name: broker, key: url}]
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for (key, stalled) in &context.stalled {
        let producer = match stalled.producer.namespace == context.object.key.namespace {
            true => stalled.producer.to_string(),
            false => format!("the {}", stalled.producer.kind),
        };
        let message = format!(
            "{} is not there in full, and {producer} that makes it is not ready ({})",
            context.title(key),
            quoted(&stalled.reason)
        );
        let help = format!("see why in the status and Events of {producer}");
        findings.push(
            RULE.finding(FieldPath::of("spec"), message, help)
                .about(key)
                .depending_on(key.clone()),
        );
    }
}
