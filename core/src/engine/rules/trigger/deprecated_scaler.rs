use super::served;
use crate::engine::{
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "deprecated-scaler",
    severity: Severity::Warning,
    impact: Impact::Deprecated,
    summary: "A trigger's `type` is deprecated",
    explanation: "KEDA still runs the scaler, and a later release will not. No edit of one field replaces \
        it, so this only warns.",
    example: Example(
        "
 # KEDA 2.18
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
-    - type: stan
-      metadata: {natsServerMonitoringEndpoint: 'stan.nats:8222', queueGroup: workers, durableName: worker, subject: jobs}
+    - type: nats-jetstream
+      metadata: {natsServerMonitoringEndpoint: 'nats.nats:8222', account: $G, stream: jobs, consumer: worker}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for (trigger, scaler) in served(context) {
        if let Some(since) = scaler
            .deprecated
            .filter(|&since| since <= context.keda.version)
        {
            let end = scaler
                .removed
                .map(|removed| format!(", and {removed} removes it"))
                .unwrap_or_default();
            let message = format!(
                "the `{}` scaler is deprecated since KEDA {since}{end}",
                scaler.name
            );
            let finding = RULE.finding(trigger.path().fields("type"), message, scaler.instead);
            findings.push(
                finding
                    .about(scaler.name)
                    .doubtful_if(!context.keda.version_is_certain),
            );
        }
    }
}
