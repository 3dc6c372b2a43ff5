use crate::engine::{
    finding::{Field, Finding, Severity},
    model::{FieldPath, Relation, ReplicasOwner},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "replicas-set-elsewhere",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "Git or another controller also sets the target's replica count",
    explanation: "Each apply of a manifest with `spec.replicas` resets the count that KEDA chose, \
        and a GitOps tool applies it again and again. An operator that owns the workload usually \
        does the same, and so do kube-downscaler and the ScaledObject that KEDA's HTTP add-on makes for an \
        HTTPScaledObject, which is found only among files. In a cluster, scaleguard can tell that a manifest sets `spec.replicas` only \
        if it was applied with server-side apply.",
    example: Example(
        "
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: worker}
 spec:
-  replicas: 2
   template:
     spec:
       containers: [{name: worker, image: worker}]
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
    findings.extend(http_add_on(context));
    let Some(target) = &context.target else {
        return;
    };
    // A kind of an operator may well require its count.
    let Some(workload) = target.workload().filter(|_| {
        context
            .scaled()
            .is_some_and(|scaled| scaled.has_standard_target())
    }) else {
        return;
    };
    let key = &target.key;
    const REMOVE: &str = "remove spec.replicas from the workload's manifest";
    let (message, help) = match workload.replicas_owner.as_deref() {
        // A controller that also makes the ScaledObject knows to leave the count alone.
        Some(ReplicasOwner::Controller(..)) if context.object.is_controlled => return,
        Some(ReplicasOwner::Controller(kind, name)) => (
            format!(
                "{key} belongs to {} {}, whose controller is likely to reset the count that KEDA chooses",
                quoted(kind),
                quoted(name)
            ),
            "scale the owner if it has a scale subresource, or tell its controller to leave the count alone",
        ),
        Some(ReplicasOwner::Downscaler) => (
            format!(
                "{key} has a downscaler/ annotation, so kube-downscaler and KEDA undo each other's count"
            ),
            "move the annotation to the ScaledObject, or use a cron trigger in its place",
        ),
        Some(ReplicasOwner::Manager(manager)) => (
            format!(
                "{} applies spec.replicas to {key}, which resets the count that KEDA chose",
                quoted(manager)
            ),
            REMOVE,
        ),
        None if target
            .written
            .as_ref()
            .is_some_and(|written| written.sets_replicas) =>
        {
            (
                format!(
                    "the manifest of {key} has spec.replicas, so each apply resets the count that KEDA chose"
                ),
                REMOVE,
            )
        }
        None => return,
    };
    findings.push(
        RULE.finding(FieldPath::of("spec.scaleTargetRef.name"), message, help)
            .written_in(key.clone(), Field::At(FieldPath::of("spec.replicas")))
            .about(key)
            .depending_on(key.clone()),
    );
}

fn http_add_on(context: &RuleContext) -> Option<Finding> {
    let is_by_hand = context.object.written.is_some() && !context.object.is_controlled;
    let target = context
        .scaled_object()
        .filter(|_| is_by_hand)?
        .scale_target_ref
        .as_ref()?;
    let target = target.key(&context.object.key.namespace);
    let other = context
        .hints
        .related(&Relation::ScalesByHttp(target.clone()))
        .objects
        .pop()?;
    let message = format!(
        "{} makes a ScaledObject of its own for {target}, and only one can scale it",
        other.key
    );
    let help = "annotate it with `httpscaledobject.keda.sh/skip-scaledobject-creation: \"true\"`, and add its external-push trigger here";
    let finding = RULE.finding(FieldPath::of("spec.scaleTargetRef.name"), message, help);
    Some(finding.about(&other.key).depending_on(other.key.clone()))
}
