use std::collections::HashSet;

use crate::engine::{
    finding::{Finding, Severity},
    model::FieldPath,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static NO_TRIGGERS: Rule = Rule {
    id: "no-triggers",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "There are no triggers",
    explanation: "KEDA has nothing to scale by, and refuses the object. This usually comes from a \
        chart whose triggers are all disabled. The chart should then leave out the whole object.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
-  triggers: []
+  triggers:
+    - type: kubernetes-workload
+      metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub static DUPLICATE_NAME: Rule = Rule {
    id: "duplicate-trigger-name",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "Two triggers have the same name",
    explanation: "KEDA tells a trigger's metrics apart by its name, and refuses the whole object if two share \
        one. Triggers may go without a name.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: kubernetes-workload
       name: web
       metadata: {podSelector: app=web, value: '2'}
     - type: kubernetes-workload
-      name: web
+      name: api
       metadata: {podSelector: app=api, value: '2'}
",
    ),
};

pub(super) fn no_triggers(context: &RuleContext, findings: &mut Vec<Finding>) {
    if context.scaled().is_some() && context.triggers.is_empty() {
        let path = FieldPath::of("spec.triggers");
        findings.push(NO_TRIGGERS.finding(
            path,
            "there are no triggers, so nothing scales",
            "add one, or remove the object",
        ));
    }
}

pub(super) fn duplicate_name(context: &RuleContext, findings: &mut Vec<Finding>) {
    let mut seen = HashSet::new();
    for trigger in &context.triggers {
        let name = &trigger.spec.name;
        if !name.is_empty() && !seen.insert(name) {
            let is_refused = context.validates_triggers();
            let effect = match is_refused {
                Some(false) => "which KEDA 2.14 will refuse",
                _ => "so KEDA runs none of them",
            };
            let message = format!("an earlier trigger is named {} too, {effect}", quoted(name));
            findings.push(
                DUPLICATE_NAME
                    .finding(
                        trigger.path().fields("name"),
                        message,
                        "give each its own name",
                    )
                    .about(name)
                    .warning_if(is_refused == Some(false))
                    .doubtful_if(is_refused.is_none()),
            );
        }
    }
}
