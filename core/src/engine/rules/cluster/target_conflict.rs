use crate::engine::{
    finding::{Finding, Severity},
    model::{Body, FieldPath, Kind, MetadataKey, Object, Relation, Text},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "target-already-scaled",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "Another ScaledObject or an HPA already scales the target",
    explanation: "Two autoscalers on one workload fight, and Kubernetes stops both. KEDA can take over an HPA \
        that is named in `horizontalPodAutoscalerConfig`, if the ScaledObject has the annotation \
        `scaledobject.keda.sh/transfer-hpa-ownership: 'true'`. An HPA with \
        `validations.keda.sh/hpa-ownership: 'false'` is left alone. An autoscaler that is being deleted, or that the same Helm \
        upgrade removes, only warns.",
    example: Example(
        "
 apiVersion: autoscaling/v2
 kind: HorizontalPodAutoscaler
 metadata: {name: worker}
 spec:
   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
   maxReplicas: 5
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata:
   name: worker
+  annotations: {scaledobject.keda.sh/transfer-hpa-ownership: 'true'}
 spec:
   scaleTargetRef: {name: worker}
+  advanced:
+    horizontalPodAutoscalerConfig: {name: worker}
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(reference) = context
        .scaled_object()
        .and_then(|scaled| scaled.scale_target_ref.as_ref())
    else {
        return;
    };
    let target = reference.key(&context.object.key.namespace);
    let path = || FieldPath::of("spec.scaleTargetRef.name");
    let related = context.world.related(&Relation::Scales(target.clone()));

    let mut conflicts = Vec::new();
    for other in related
        .objects
        .iter()
        .filter(|other| other.key != context.object.key)
    {
        let (owner, is_owned) = match &other.body {
            Body::Hpa(hpa) => (hpa.owner.as_ref(), hpa.is_owned),
            _ => (None, false),
        };
        // KEDA's own HPA goes with its ScaledObject, which is this one or is reported itself.
        let is_owner = |name: &Text| {
            *name == context.object.key.name
                || related
                    .objects
                    .iter()
                    .any(|o| o.key.kind == Kind::ScaledObject && o.key.name == *name)
        };
        if owner.is_some_and(is_owner) {
            continue;
        }
        let Some(help) = help(context, other) else {
            continue;
        };
        let is_leaving = is_owned || context.world.is_leaving(other);
        conflicts.push((is_leaving, &other.key, help));
    }

    // One finding however many there are, about one that stays if there is any.
    let count = conflicts.len();
    let Some((is_leaving, other, help)) = conflicts.into_iter().min_by_key(|conflict| conflict.0)
    else {
        return;
    };
    let more = if count > 1 { " and others" } else { "" };
    let state = if is_leaving {
        ", until that is removed"
    } else {
        ""
    };
    let finding = RULE.finding(
        path(),
        format!("{target} is already scaled by {other}{more}{state}"),
        help,
    );
    findings.push(
        finding
            .about(other)
            .depending_on(other.clone())
            .doubtful_if(is_leaving),
    );
}

/// `None` if the annotations say that the two may coexist.
fn help(context: &RuleContext, other: &Object) -> Option<String> {
    if other.key.kind == Kind::ScaledObject {
        return Some("put all the triggers in one ScaledObject, and delete the other".into());
    }
    let transfers = context.object.known_metadata.get(MetadataKey::TransferHpa) == Some("true");
    let is_named = context.scaled()?.custom_hpa_name() == Some(&other.key.name);
    if other.known_metadata.get(MetadataKey::HpaOwnership) == Some("false")
        || (transfers && is_named)
    {
        return None;
    }
    let name_it = format!(
        "set spec.advanced.horizontalPodAutoscalerConfig.name to {}",
        quoted(&other.key.name)
    );
    Some(match transfers {
        true => format!("the transfer annotation takes over only an HPA that is named: {name_it}"),
        false => format!(
            "delete the HPA, or take it over: {name_it} and the annotation {} to \"true\"",
            MetadataKey::TransferHpa.name()
        ),
    })
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{document, paths, scaled_object};

    fn hpa(metadata: &str) -> String {
        let spec = "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}}";
        document(
            "autoscaling/v2",
            "HorizontalPodAutoscaler",
            &format!("name: other, {metadata}"),
            spec,
        )
    }

    fn other(metadata: &str, target: &str) -> String {
        document(
            "keda.sh/v1alpha1",
            "ScaledObject",
            &format!("name: other, {metadata}"),
            &format!("spec: {{scaleTargetRef: {{{target}}}}}"),
        )
    }

    #[test]
    fn tells_rivals_from_the_rest() {
        let owned_by = |name| {
            hpa(&format!(
                "ownerReferences: [{{kind: ScaledObject, name: {name}}}]"
            ))
        };
        for (others, expected) in [
            (hpa(""), Some("Error")),
            (
                hpa("annotations: {validations.keda.sh/hpa-ownership: 'false'}"),
                None,
            ),
            (
                hpa("labels: {validations.keda.sh/hpa-ownership: 'false'}"),
                Some("Error"),
            ),
            (other("", "name: worker, kind: deployment"), Some("Error")),
            (owned_by("worker"), None),
            (hpa("labels: {scaledobject.keda.sh/name: worker}"), None),
            (
                hpa("labels: {scaledobject.keda.sh/name: deleted}"),
                Some("Error"),
            ),
            (owned_by("deleted"), Some("Warning")),
            (
                owned_by("other") + &other("", "name: worker, kind: Deployment"),
                Some("Error"),
            ),
            (
                other("deletionTimestamp: now", "name: worker"),
                Some("Warning"),
            ),
            (other("", "name: worker, kind: StatefulSet"), None),
            (other("namespace: elsewhere", "name: worker"), None),
        ] {
            let expected = Vec::from_iter(
                expected.map(|severity| format!("{severity} spec.scaleTargetRef.name")),
            );
            assert_eq!(
                paths(&super::RULE, &(others.clone() + &scaled_object(""))),
                expected,
                "{others}"
            );
        }
    }
}
