//! The selector through which the HPA finds the pods of a target.

use std::sync::Arc;

use crate::engine::{
    finding::{Finding, Severity},
    model::{Body, FieldPath, Key, Kind, Object, Relation, fingerprint},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static OVERLAP: Rule = Rule {
    id: "overlapping-selectors",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "The target and another workload select the same pods",
    explanation: "Kubernetes stops every HPA whose pods are also another HPA's, with the reason \
        `AmbiguousSelector`. scaleguard reports this if every label in the other workload's \
        `matchLabels` is also in the target's. Among files it also finds a target whose selector covers \
        the pods of another workload. That counts if the other is autoscaled, or if the HPA averages over \
        the pods, as it does for `cpu`, `memory` and `metricType: Value`.",
    example: Example(
        "
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: mailer}
 spec:
   selector: {matchLabels: {app: shop}}
   template:
     spec:
       containers: [{name: mailer, image: mailer}]
 ---
 apiVersion: autoscaling/v2
 kind: HorizontalPodAutoscaler
 metadata: {name: mailer}
 spec:
   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: mailer}
   maxReplicas: 5
 ---
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: worker}
 spec:
-  selector: {matchLabels: {app: shop}}
+  selector: {matchLabels: {app: worker}}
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

pub static MISSING: Rule = Rule {
    id: "scale-selector-missing",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "The `scale` subresource of the target's kind gives no selector",
    explanation: "The HPA computes nothing without a selector, so the target goes between zero and one replica \
        and no further. This is found where the kind's CustomResourceDefinition is among the files. \
        In a cluster, `scaleguard why` shows it.",
    example: Example(
        "
 apiVersion: apiextensions.k8s.io/v1
 kind: CustomResourceDefinition
 metadata: {name: pools.example.com}
 spec:
   group: example.com
   names: {kind: Pool, plural: pools}
   versions:
     - name: v1
       served: true
       subresources:
         scale:
           specReplicasPath: .spec.size
           statusReplicasPath: .status.size
+          labelSelectorPath: .status.selector
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {apiVersion: example.com/v1, kind: Pool, name: worker}
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

/// Each subset of a selector is one lookup. Of a longer one, only the whole is tried.
const MOST_LABELS: usize = 4;

pub(super) fn overlap(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some((target, workload)) = context
        .target
        .as_ref()
        .and_then(|target| Some((&target.key, target.workload()?)))
    else {
        return;
    };
    // A custom kind's scale subresource may give another selector than its spec.
    if !matches!(target.kind, Kind::Deployment | Kind::StatefulSet) {
        return;
    }
    let is_scaled = |other: &Key| {
        !context
            .world
            .related(&Relation::Scales(other.clone()))
            .objects
            .iter()
            .all(|it| context.world.is_leaving(it))
    };
    let selecting = |labels: Box<[u32]>| {
        context
            .world
            .related(&Relation::Selects(
                target.namespace.clone(),
                fingerprint(labels),
            ))
            .objects
    };
    let is_other = |other: &Arc<Object>| other.key != *target;
    let mut wider = subsets(&workload.selector)
        .flat_map(selecting)
        .filter(is_other);
    let having = |label: &u32| {
        context
            .hints
            .related(&Relation::Labels(target.namespace.clone(), *label))
            .objects
    };
    let labels = workload
        .selector
        .iter()
        .filter(|_| context.object.written.is_some());
    let covered = labels
        .take(MOST_LABELS)
        .map(having)
        .min_by_key(Vec::len)
        .unwrap_or_default();
    let mut covered = covered
        .into_iter()
        .filter(|other| is_other(other) && other.has_pods_with(&workload.selector));
    let counts_pods = || {
        let formula = context.scaled().and_then(|scaled| scaled.modifiers());
        formula.is_some_and(|it| it.metric_type == "Value")
            || (context.triggers.iter())
                .any(|it| it.spec.is_resource() || it.spec.metric_type == "Value")
    };
    let (message, other, impact) = if let Some(other) = wider.find(|other| is_scaled(&other.key)) {
        let message = format!(
            "the selector of {}, which is autoscaled too, matches the pods of {target}, so Kubernetes stops both HPAs",
            other.key
        );
        (message, other, Impact::Broken)
    } else if let Some(other) = covered.clone().find(|other| is_scaled(&other.key)) {
        let message = format!(
            "the selector of {target} matches the pods of {}, which is autoscaled too, so Kubernetes stops both HPAs",
            other.key
        );
        (message, other, Impact::Broken)
    } else if let Some(other) = covered.next().filter(|_| counts_pods()) {
        let message = format!(
            "the selector of {target} also matches the pods of {}, so the HPA counts and measures those too",
            other.key
        );
        (message, other, Impact::Misbehaves)
    } else {
        return;
    };
    let help = "give each workload's selector and pods a label of their own; a selector cannot be changed, so create the workload again";
    let finding = OVERLAP.finding(FieldPath::of("spec.scaleTargetRef.name"), message, help);
    findings.push(
        finding
            .at_most(impact)
            .about(&other.key)
            .depending_on(other.key.clone()),
    );
}

fn subsets(labels: &[u32]) -> impl Iterator<Item = Box<[u32]>> {
    let masks = if labels.len() > MOST_LABELS {
        0..1
    } else {
        1..1 << labels.len()
    };
    masks.map(|mask: u32| {
        let chosen = labels
            .iter()
            .enumerate()
            .filter(|(bit, _)| mask == 0 || mask >> bit & 1 == 1);
        chosen.map(|(_, label)| *label).collect()
    })
}

pub(super) fn missing(context: &RuleContext, findings: &mut Vec<Finding>) {
    let scaled = context
        .scaled_object()
        .filter(|scaled| scaled.maximum() > 1 && !scaled.has_standard_target());
    let Some(target) = scaled.and_then(|scaled| scaled.scale_target_ref.as_ref()) else {
        return;
    };
    let (kind, version) = (
        target.kind(),
        target.api_version().rsplit('/').next().unwrap_or_default(),
    );
    for found in context
        .world
        .related(&Relation::Defines(kind.clone()))
        .objects
    {
        if matches!(&found.body, Body::Definition(definition) if definition.without_selector.iter().any(|it| it == version))
        {
            let message = format!(
                "the scale subresource of {kind} has no labelSelectorPath, so the HPA never goes past one replica"
            );
            let help = "add labelSelectorPath to the CustomResourceDefinition, and have its controller fill that field";
            findings.push(
                MISSING
                    .finding(FieldPath::of("spec.scaleTargetRef.kind"), message, help)
                    .about(&kind)
                    .depending_on(found.key.clone()),
            );
        }
    }
}
