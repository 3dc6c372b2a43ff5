use crate::engine::{
    finding::{Finding, Severity},
    model::{Body, FieldPath, Key, Kind, Relation},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    world::Lookup,
};

pub static RULE: Rule = Rule {
    id: "hpa-name-taken",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "Another ScaledObject's HPA has the same name",
    explanation: "KEDA names an HPA `keda-hpa-<name>`, unless `horizontalPodAutoscalerConfig.name` says \
        otherwise. Two ScaledObjects with one HPA overwrite each other. If an HPA of that name \
        scales some other workload, KEDA overwrites it; that only warns, as KEDA's webhook allows \
        it.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: web}
 spec:
   scaleTargetRef: {name: web}
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   advanced:
-    horizontalPodAutoscalerConfig: {name: keda-hpa-web}
+    horizontalPodAutoscalerConfig: {name: worker}
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let (Some(scaled), Some(name)) = (context.scaled_object(), context.object.hpa_name()) else {
        return;
    };
    let own = &context.object.key;
    let hpa = Key::new(Kind::Hpa, own.namespace.clone(), name);
    let clash = |message: String, other: &Key| {
        let path = match scaled.custom_hpa_name() {
            Some(_) => "spec.advanced.horizontalPodAutoscalerConfig.name",
            None => "metadata.name",
        };
        let help = "set another spec.advanced.horizontalPodAutoscalerConfig.name";
        RULE.finding(FieldPath::of(path), message, help)
            .about(other)
            .depending_on(other.clone())
    };

    let mut conflicting = context
        .world
        .related(&Relation::NamesHpa(hpa.clone()))
        .objects;
    let by_default = hpa
        .name
        .strip_prefix("keda-hpa-")
        .filter(|name| *name != own.name);
    let by_default = by_default.and_then(|name| {
        context
            .world
            .get(&Key {
                name: name.into(),
                ..own.clone()
            })
            .found()
    });
    conflicting.extend(by_default.filter(|other| {
        other
            .scaled()
            .is_some_and(|spec| spec.custom_hpa_name().is_none())
    }));
    conflicting.retain(|other| other.key != *own);
    if let Some(other) = conflicting
        .iter()
        .min_by_key(|other| context.world.is_leaving(other))
    {
        let finding = clash(
            format!("{hpa} already belongs to {}", other.key),
            &other.key,
        );
        findings.push(finding.doubtful_if(context.world.is_leaving(other)));
    }

    if conflicting.is_empty()
        && scaled.custom_hpa_name().is_some()
        && let Lookup::Found(existing) = context.world.get(&hpa)
        && let Body::Hpa(spec) = &existing.body
        && spec.owner.is_none()
        && scaled.scale_target_ref.as_ref().is_some_and(|target| {
            (target.kind(), &target.name) != (spec.target_kind.clone(), &spec.target_name)
        })
    {
        findings.push(
            clash(
                format!("{hpa} scales another workload, and KEDA will overwrite it"),
                &hpa,
            )
            .warning_if(true),
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{document, paths, scaled_object};

    fn named(hpa: &str) -> String {
        format!("advanced: {{horizontalPodAutoscalerConfig: {{name: {hpa}}}}}")
    }

    #[test]
    fn a_custom_name_clashes_with_a_default_one_either_way() {
        let other = |hpa| {
            document(
                "keda.sh/v1alpha1",
                "ScaledObject",
                "name: other",
                &format!("spec: {{{}}}", named(hpa)),
            )
        };
        assert_eq!(
            paths(
                &super::RULE,
                &(other("keda-hpa-worker") + &scaled_object(""))
            ),
            ["Error metadata.name"]
        );
        assert_eq!(
            paths(
                &super::RULE,
                &(other("shared") + &scaled_object(&named("shared")))
            )
            .len(),
            1
        );
        assert!(
            paths(
                &super::RULE,
                &(other("its-own") + &scaled_object(&named("keda-hpa-other")))
            )
            .is_empty()
        );
    }

    #[test]
    fn another_workloads_hpa_warns() {
        let spec = "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}";
        let yaml = document(
            "autoscaling/v2",
            "HorizontalPodAutoscaler",
            "name: web",
            spec,
        ) + &scaled_object(&named("web"));
        assert_eq!(
            paths(&super::RULE, &yaml),
            ["Warning spec.advanced.horizontalPodAutoscalerConfig.name"]
        );
    }
}
