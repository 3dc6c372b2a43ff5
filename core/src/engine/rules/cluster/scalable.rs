use crate::engine::{
    finding::{Finding, Severity},
    model::{Body, FieldPath, Kind, Object, Relation},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::quoted,
    world::Lookup,
};

pub static RULE: Rule = Rule {
    id: "target-not-scalable",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "The target's kind is not served, or has no `scale` subresource",
    explanation: "KEDA and the HPA scale a workload only through its `scale` subresource. Without \
        `apiVersion`, KEDA looks for the kind in `apps/v1`. For Jobs there is ScaledJob. A kind \
        with the scope `Cluster` cannot be scaled either; that is found where its definition is among the files.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
-  scaleTargetRef: {name: worker, kind: DaemonSet}
+  scaleTargetRef: {name: worker, kind: Deployment}
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(target) = context
        .scaled_object()
        .and_then(|scaled| scaled.scale_target_ref.as_ref())
    else {
        return;
    };
    let is_cluster_scoped = || {
        let defined = || {
            context
                .hints
                .related(&Relation::Defines(target.kind()))
                .objects
        };
        let is_such =
            |object: &Object| matches!(&object.body, Body::Definition(it) if it.is_cluster_scoped);
        matches!(target.kind(), Kind::Other(_)) && defined().iter().any(|it| is_such(it))
    };
    let (problem, help) = match context.world.is_scalable(target) {
        Lookup::Found(false) => (
            "has no scale subresource",
            "scale a kind that has one, or add it to the kind's CustomResourceDefinition",
        ),
        Lookup::Absent => (
            "is not served",
            "correct apiVersion and kind, or install the kind's CustomResourceDefinition",
        ),
        Lookup::Found(true) if is_cluster_scoped() => (
            "has the scope Cluster, and KEDA looks for its target in a namespace",
            "scale a namespaced kind",
        ),
        Lookup::Found(true) | Lookup::Unknown(_) => return,
    };
    let kind = target.kind();
    let message = format!(
        "the kind {kind} in {} {problem}, so KEDA cannot scale {}",
        quoted(target.api_version()),
        quoted(&target.name)
    );
    let finding = RULE.finding(FieldPath::of("spec.scaleTargetRef.kind"), message, help);
    findings.push(
        finding
            .about(&kind)
            .depending_on(target.key(&context.object.key.namespace)),
    );
}
