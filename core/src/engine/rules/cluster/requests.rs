use crate::engine::{
    finding::{Finding, Severity},
    model::{Body, Container, PodTemplate, Relation},
    resolve::RuleContext,
    resolve::Trigger,
    rules::{Example, Impact, Rule},
    wording::{listed, quoted},
};

pub static RULE: Rule = Rule {
    id: "resource-requests-missing",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A `cpu` or `memory` trigger measures a container that requests none",
    explanation: "Utilization is usage divided by the request, so the HPA cannot compute it if any container \
        lacks one. A limit, a LimitRange default or a pod-level request will do. An `AverageValue` \
        needs no request: KEDA's webhook refuses it all the same, but its operator runs it, so that \
        only warns.",
    example: Example(
        "
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: worker}
 spec:
   template:
     spec:
       containers:
         - name: worker
           image: worker
+          resources: {requests: {cpu: 250m}}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   minReplicaCount: 1
   triggers:
     - type: cpu
       metricType: Utilization
       metadata: {value: '75'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let (Some(scaled), Some(template)) = (context.scaled_object(), context.pod_template()) else {
        return;
    };
    for trigger in context
        .triggers
        .iter()
        .filter(|trigger| trigger.spec.is_resource() && !template.containers.is_empty())
    {
        let finding = judge(context, trigger, template)
            .map(|finding| finding.depending_on(context.target_key()));
        // A custom kind's controller may add requests to the template.
        findings.extend(finding.map(|finding| finding.warning_if(!scaled.has_standard_target())));
    }
}

fn judge(context: &RuleContext, trigger: &Trigger, template: &PodTemplate) -> Option<Finding> {
    let resource = trigger.spec.scaler.as_str();
    let only = trigger
        .spec
        .metadata
        .get("containerName")
        .map(|name| name.trim())
        .filter(|name| !name.is_empty());
    let is_measured = |container: &&Container| only.is_none_or(|name| container.name == name);

    if let Some(name) = only.filter(|_| {
        !template
            .containers
            .iter()
            .chain(&template.sidecars)
            .any(|c| is_measured(&c))
    }) {
        let message = format!(
            "{} has no container {}, so the HPA gets no {resource} metric",
            context.pods_title(),
            quoted(name)
        );
        let help = "correct containerName, unless the container is injected into the pods";
        return Some(
            RULE.finding(trigger.metadata_path("containerName"), message, help)
                .about(name)
                .doubtful_if(true),
        );
    }
    if only.is_none() && template.requests.has(resource) {
        return None;
    }
    let lacking = |containers: &[Container]| -> Vec<_> {
        containers
            .iter()
            .filter(is_measured)
            .filter(|c| !c.requests.has(resource))
            .map(|c| quoted(&c.name).to_string())
            .collect()
    };
    let (main, sidecars) = (lacking(&template.containers), lacking(&template.sidecars));
    if main.is_empty() && sidecars.is_empty() {
        return None;
    }

    let defaults = context
        .world
        .related(&Relation::DefaultsIn(context.object.key.namespace.clone()));
    if defaults
        .objects
        .iter()
        .any(|range| matches!(range.body, Body::Defaults(given) if given.has(resource)))
    {
        return None;
    }
    if defaults.unknown.is_some_and(|unknown| !unknown.is_unseen()) {
        return None;
    }

    let is_average = trigger.spec.metric_type == "AverageValue"
        || trigger
            .spec
            .metadata
            .get("type")
            .is_some_and(|name| name == "AverageValue");
    let effect = if is_average {
        "which KEDA's own webhook refuses"
    } else {
        "so the HPA cannot compute its utilization"
    };
    let names = listed(main.iter().chain(&sidecars), "and");
    let message = format!(
        "{} requests no {resource} for container {names}, {effect}",
        context.pods_title()
    );
    let help = format!(
        "set resources.requests.{resource} there, or give the namespace a LimitRange with a default"
    );
    let finding = RULE
        .finding(trigger.path(), message, help)
        .about(format_args!("{resource}/{is_average}"));
    Some(
        finding
            .warning_if(is_average || main.is_empty())
            .doubtful_if(defaults.unknown.is_some()),
    )
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{deployment, document, paths, scaled_object};

    fn severities(others: &str, pod: &str, trigger: &str) -> Vec<String> {
        let yaml = format!(
            "{others}{}{}",
            deployment(pod),
            scaled_object(&format!("triggers: [{{type: memory, {trigger}}}]"))
        );
        paths(&super::RULE, &yaml)
            .iter()
            .map(|line| line.split(' ').next().unwrap().to_owned())
            .collect()
    }

    #[test]
    fn every_measured_container_needs_a_request() {
        let mixed = "containers: [{name: app, resources: {limits: {memory: 1Gi}}}, {name: proxy, resources: {requests: {cpu: 1, memory: 0Mi}}}]";
        assert_eq!(severities("", mixed, "metricType: Utilization"), ["Error"]);
        assert_eq!(
            severities("", mixed, "metricType: AverageValue"),
            ["Warning"]
        );
        assert_eq!(
            severities("", mixed, "metadata: {containerName: injected}"),
            ["Warning"]
        );
        assert!(severities("", mixed, "metadata: {containerName: app}").is_empty());
    }

    #[test]
    fn defaults_and_pod_level_requests_count() {
        let bare = "containers: [{name: app}]";
        let range = |limit| {
            document(
                "v1",
                "LimitRange",
                "name: limits",
                &format!("spec: {{limits: [{{{limit}}}]}}"),
            )
        };
        assert!(severities(&range("type: Container, max: {memory: 1Gi}"), bare, "").is_empty());
        assert_eq!(
            severities(&range("type: Pod, max: {memory: 1Gi}"), bare, ""),
            ["Error"]
        );
        assert_eq!(
            severities(&range("type: Container, default: {cpu: 1}"), bare, ""),
            ["Error"]
        );
        assert!(
            severities(
                "",
                &format!("{bare}, resources: {{requests: {{memory: 1Gi}}}}"),
                ""
            )
            .is_empty()
        );
    }
}
