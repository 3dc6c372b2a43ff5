use super::known;
use crate::engine::{
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "scaler-too-new",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A trigger's `type` needs a newer KEDA than the cluster has",
    explanation: "If one trigger has a type that this KEDA does not know yet, all of the object's \
        triggers stop working. Upgrade KEDA, or read the same figure through a scaler that it has, \
        such as `prometheus` or `metrics-api`.",
    example: Example(
        "
 # KEDA 2.14
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
-    - type: nsq
-      metadata: {nsqLookupdHTTPAddresses: 'lookupd.nsq:4161', topic: jobs, channel: worker}
+    - type: prometheus
+      metadata: {serverAddress: 'http://prometheus.monitoring:9090', query: sum(nsq_depth), threshold: '10'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let version = context.keda.version;
    for (trigger, scaler) in known(context).filter(|(_, scaler)| version < scaler.since) {
        let message = format!(
            "`{}` needs KEDA {}, and this is {version}",
            scaler.name, scaler.since
        );
        let finding = RULE.finding(
            trigger.path().fields("type"),
            message,
            "upgrade KEDA, or use another scaler",
        );
        findings.push(
            finding
                .about(scaler.name)
                .doubtful_if(!context.keda.version_is_certain),
        );
    }
}
