use crate::engine::{
    finding::{Finding, Severity},
    resolve::{Purpose, RuleContext},
    rules::{Example, Impact, Rule, missing},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "env-source-not-found",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "The container's env refers to a Secret or ConfigMap that does not exist",
    explanation: "KEDA builds the container's whole env for each trigger. One missing source in \
        `envFrom`, `secretKeyRef` or `configMapKeyRef` fails every trigger, even one that reads no \
        variable. A source marked `optional: true` is skipped.",
    example: Example(
        "
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: worker}
 spec:
   template:
     spec:
       containers:
         - name: worker
           image: worker
           envFrom:
-            - configMapRef: {name: overrides}
+            - configMapRef: {name: overrides, optional: true}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for reference in missing::references(context) {
        let Purpose::Env(container) = &reference.purpose else {
            continue;
        };
        let purpose = format!(
            ", in the env of container {} of {},",
            quoted(container),
            context.pods_title()
        );
        let help = "create it, or mark the container's reference to it `optional: true`".into();
        findings.push(missing::object(
            &RULE,
            context,
            reference,
            &purpose,
            ", so every trigger fails",
            help,
        ));
    }
}
