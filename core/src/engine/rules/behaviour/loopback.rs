use crate::engine::{
    catalog::{self, Source, Value},
    finding::{Finding, Severity},
    model::Object,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "loopback-address",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "A trigger's address is `localhost`",
    explanation: "It is KEDA's operator that connects, so `localhost` is the operator's own pod and not the \
        workload's. This is not reported if the operator has a sidecar, which may be a proxy.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: prometheus
       metadata:
         query: sum(jobs_waiting)
         threshold: '20'
-        serverAddress: http://localhost:9090
+        serverAddress: http://prometheus.monitoring:9090
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let operator = context.keda.operator().and_then(Object::pod_template);
    if operator.is_some_and(|pod| pod.containers.len() + pod.sidecars.len() > 1) {
        return;
    }
    let version = context.keda.version;
    for trigger in &context.triggers {
        let parameters = trigger
            .scaler
            .into_iter()
            .flat_map(|scaler| scaler.parameters(version));
        for parameter in parameters
            .filter(|it| it.address || (it.credential && it.name.starts_with("connection")))
        {
            let place = match trigger.place_of(parameter, version) {
                Some((place, Value::Text(text))) if catalog::is_loopback(text) => place,
                Some((place, Value::Digest(digest))) if digest.is_loopback() => place,
                _ => continue,
            };
            let path = match place.source {
                Source::Auth => trigger.path().fields("authenticationRef"),
                _ => trigger.metadata_path(place.key()),
            };
            let message = format!(
                "`{}` is a loopback address, and it is KEDA's operator that connects, from its own pod",
                place.name
            );
            let finding = RULE.finding(
                path,
                message,
                "name the Service and its namespace, as in `name.namespace.svc`",
            );
            findings.push(
                finding
                    .about(place.name)
                    .depending_on(trigger.depends_on([&place.into()])),
            );
        }
    }
}
