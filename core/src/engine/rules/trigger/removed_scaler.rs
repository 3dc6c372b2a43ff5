use super::known;
use crate::engine::{
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "removed-scaler",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A trigger's `type` was removed from KEDA",
    explanation: "If one trigger has a type that KEDA has removed, all of the object's triggers \
        stop working. The finding names the scaler to move to.",
    example: Example(
        "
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
    for (trigger, scaler) in known(context) {
        if let Some(removed) = scaler
            .removed
            .filter(|&removed| removed <= context.keda.version)
        {
            let message = format!("the `{}` scaler was removed in KEDA {removed}", scaler.name);
            let finding = RULE.finding(trigger.path().fields("type"), message, scaler.instead);
            findings.push(
                finding
                    .about(scaler.name)
                    .doubtful_if(!context.keda.version_is_certain),
            );
        }
    }
}
