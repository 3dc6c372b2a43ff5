use crate::engine::{
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "auth-ref-empty",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "`authenticationRef` has an empty name",
    explanation: "KEDA takes an empty name for no authentication at all. It is usually a chart value \
        that was left unset.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
-      authenticationRef: {name: ''}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for trigger in &context.triggers {
        if trigger
            .spec
            .authentication_ref
            .as_ref()
            .is_some_and(|reference| reference.name.is_empty())
        {
            findings.push(RULE.finding(
                trigger.path().fields("authenticationRef.name"),
                "the name is empty, so KEDA ignores this authenticationRef",
                "name a TriggerAuthentication, or remove authenticationRef",
            ));
        }
    }
}
