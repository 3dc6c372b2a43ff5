use super::ignored;
use crate::engine::{
    catalog::Reason,
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "legacy-parameter",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A parameter has the name that it had in KEDA 1.x",
    explanation: "KEDA 2 ignores the old name and uses its default. Renaming it brings the value into \
        effect, which can change how the workload scales, so `scaleguard fix` leaves it alone.",
    example: Example(
        r#"
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: login}
 spec:
   podIdentity: {provider: azure-workload}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: azure-servicebus
       metadata:
         namespace: shop
         queueName: jobs
-        queueLength: "50"
+        messageCount: "50"
       authenticationRef: {name: login}
"#,
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for stray in ignored::in_metadata(context) {
        if let Reason::Legacy(new) = stray.reason {
            let message = format!("{} is from KEDA 1.x, and KEDA 2 ignores it", stray.title());
            findings.push(stray.finding(&RULE, context, message, format!("use `{new}`")));
        }
    }
}
