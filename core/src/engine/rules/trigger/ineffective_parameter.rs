use super::faults;
use crate::engine::{
    catalog::Problem,
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "ineffective-parameter",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "KEDA accepts the trigger, but a setting has no effect or makes it scale wrongly",
    explanation: "The scaler starts, but ignores a setting, or is likely to scale wrongly. The commonest \
        case is credentials without `authModes`: KEDA then never sends them.",
    example: Example(
        r#"
 apiVersion: v1
 kind: Secret
 metadata: {name: login}
 stringData: {token: example}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: login}
 spec:
   secretTargetRef:
     - {parameter: bearerToken, name: login, key: token}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: prometheus
       metadata:
         serverAddress: http://prometheus.monitoring:9090
         query: sum(jobs_waiting)
         threshold: "100"
+        authModes: bearer
       authenticationRef: {name: login}
"#,
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    findings.extend(faults::conditions(&RULE, context, Problem::Advice));
}
