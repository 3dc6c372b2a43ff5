use crate::engine::{
    finding::{Finding, Severity},
    model::{Key, Kind},
    resolve::{Purpose, RuleContext},
    rules::{Example, Impact, Rule, missing},
    world::Lookup,
};

pub static RULE: Rule = Rule {
    id: "target-not-found",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "The scale target does not exist",
    explanation: "KEDA waits for the workload, and scales it once it is there. Deploy tools often create \
        it after its ScaledObject, so this only warns. Until then its env and resource requests cannot \
        be checked.",
    example: Example(
        "
 apiVersion: apps/v1
 kind: StatefulSet
 metadata: {name: worker}
 spec:
   template:
     spec:
       containers: [{name: worker, image: worker}]
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef:
     name: worker
+    kind: StatefulSet
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(reference) =
        missing::references(context).find(|reference| reference.purpose == Purpose::Target)
    else {
        return;
    };
    let mut others = [Kind::Deployment, Kind::StatefulSet]
        .into_iter()
        .map(|kind| Key {
            kind,
            ..reference.key.clone()
        });
    let help = match others.find(|other| matches!(context.hints.get(other), Lookup::Found(_))) {
        Some(other) => format!(
            "{other} exists: set `apiVersion: apps/v1` and `kind: {}` in scaleTargetRef to scale it",
            other.kind
        ),
        None => "correct the name, unless the workload will be created later".into(),
    };
    findings.push(missing::object(
        &RULE,
        context,
        reference,
        "",
        ", so there is nothing to scale yet",
        help,
    ));
}
