//! Triggers that measure the very pods that they scale, or pods that KEDA cannot see.

use super::promql;
use crate::engine::{
    finding::{Finding, Severity},
    index::MOST_RELATED,
    model::{Kind, Object, Relation, Selector},
    resolve::{RuleContext, Trigger},
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static SELECTOR: Rule = Rule {
    id: "pod-selector-miscounts",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A `podSelector` matches the target's own pods, or only pods in another namespace",
    explanation: "A workload that counts its own pods follows its own count. And `kubernetes-workload` counts \
        pods only in the object's namespace. Pods in another namespace are found only among files.",
    example: Example(
        "
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: worker}
 spec:
   selector: {matchLabels: {app: worker}}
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
-      metadata: {podSelector: app=worker, value: '2'}
+      metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for trigger in context
        .triggers
        .iter()
        .filter(|it| it.spec.scaler == "kubernetes-workload")
    {
        let selector = trigger
            .spec
            .metadata
            .get("podSelector")
            .and_then(|text| Selector::parse(text));
        let Some(labels) = selector.and_then(|selector| selector.as_labels()) else {
            continue;
        };
        let path = || trigger.metadata_path("podSelector");
        if let Some(target) = context
            .target
            .as_deref()
            .filter(|target| target.has_pods_with(&labels))
        {
            let message = format!(
                "podSelector matches the pods of {} itself, so the count follows its own value",
                target.key
            );
            let help = "select only the pods that make the work, by a label that the target lacks";
            findings.push(
                SELECTOR
                    .finding(path(), message, help)
                    .about("own")
                    .depending_on(target.key.clone()),
            );
        } else if let Some(other) = only_elsewhere(context, &labels) {
            let message = format!(
                "podSelector matches only {}, and KEDA counts pods in namespace {} alone",
                other.key.in_full(),
                quoted(&context.object.key.namespace)
            );
            let help = "move the workloads into one namespace, or count those pods with a query";
            findings.push(
                SELECTOR
                    .finding(path(), message, help)
                    .about("elsewhere")
                    .depending_on(other.key.clone())
                    .doubtful_if(true),
            );
        }
    }
}

fn only_elsewhere(context: &RuleContext, labels: &[u32]) -> Option<std::sync::Arc<Object>> {
    let label = *labels
        .first()
        .filter(|_| context.object.written.is_some())?;
    let having = |namespace: &str| {
        context
            .hints
            .related(&Relation::Labels(namespace.into(), label))
            .objects
    };
    let beside = having(&context.object.key.namespace);
    if beside.len() >= MOST_RELATED || beside.iter().any(|it| it.has_pods_with(labels)) {
        return None;
    }
    having("").into_iter().find(|it| it.has_pods_with(labels))
}

/// Whether the trigger has a value only while the target has a pod.
pub(super) fn are_read_by(context: &RuleContext, trigger: &Trigger) -> bool {
    let Some(target) = context
        .scaled()
        .and_then(|scaled| scaled.scale_target_ref.as_ref())
    else {
        return false;
    };
    let given = |key| trigger.spec.metadata.get(key);
    let mut addresses = trigger
        .scaler
        .iter()
        .flat_map(|scaler| scaler.addresses())
        .filter_map(given);
    let query = given("query")
        .filter(|_| trigger.index < promql::MOST_QUERIES)
        .filter(|query| trigger.spec.scaler == "prometheus" && query.contains(&*target.name));
    addresses.any(|address| is_own_service(context, &target.name, address))
        || query.is_some_and(|query| promql::is_about_pods_of(query, &target.name))
}

fn is_own_service(context: &RuleContext, target: &str, address: &str) -> bool {
    let namespace = &context.object.key.namespace;
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let host = rest
        .split(['/', '?'])
        .next()
        .and_then(|it| it.rsplit('@').next()?.split(':').next());
    let mut parts = host.unwrap_or_default().split('.');
    let (Some(name), Some(place), None | Some("svc")) = (parts.next(), parts.next(), parts.next())
    else {
        return false;
    };
    if place != namespace {
        return false;
    }
    let named = || {
        context
            .hints
            .related(&Relation::Named(Kind::of("v1", "Service"), name.into()))
            .objects
    };
    let services = context
        .object
        .written
        .as_ref()
        .map(|_| named())
        .unwrap_or_default();
    let service = services
        .iter()
        .find(|service| service.key.namespace == *namespace);
    match (
        service.and_then(|service| service.written.as_ref()),
        &context.target,
    ) {
        (Some(service), Some(target)) => target.has_pods_with(&service.routes_to),
        _ => name == target,
    }
}
