use crate::engine::{
    finding::{Finding, Severity},
    installation::Presence,
    model::{FieldPath, Key, Kind},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "operator-missing",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "No KEDA operator watches the object's namespace",
    explanation: "Nothing acts on the object. scaleguard knows the operator's Deployment by the \
        name or label `keda-operator`, or by the command `/keda`, and reads its `WATCH_NAMESPACE`. \
        If your operator runs where scaleguard cannot see its Deployment, pass `--keda-version`.",
    example: Example(
        "
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: keda-operator, namespace: keda}
 spec:
   template:
     spec:
       containers:
         - name: keda-operator
           image: keda:2.20.2
           env:
-            - {name: WATCH_NAMESPACE, value: shop}
+            - {name: WATCH_NAMESPACE, value: 'shop,default'}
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
    if context.scaled().is_none() {
        return;
    }
    let namespace = quoted(&context.object.key.namespace);
    match &context.keda.presence {
        Presence::Absent => {
            let message = "there is no KEDA operator (a Deployment keda-operator), so nothing acts on this object";
            let finding = RULE.finding(
                FieldPath::of("spec"),
                message,
                "install KEDA; if scaleguard cannot see its operator's Deployment, pass \
                    --keda-version",
            );
            findings.push(finding.depending_on(Key::new(
                Kind::Deployment,
                context.keda.namespace.clone(),
                "keda-operator",
            )));
        }
        Presence::Elsewhere(operator) => {
            let message = format!(
                "KEDA's operator does not watch namespace {namespace}, so nothing acts on this object"
            );
            let finding = RULE.finding(FieldPath::of("metadata.namespace"), message, "add the namespace to WATCH_NAMESPACE of keda-operator (watchNamespace in KEDA's chart)");
            findings.push(finding.about(namespace).depending_on(operator.key.clone()));
        }
        Presence::Watching(_) | Presence::OtherLabels(_) | Presence::Unseen => {}
    }
}
