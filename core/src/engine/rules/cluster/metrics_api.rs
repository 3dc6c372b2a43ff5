use crate::engine::{
    finding::{Finding, Severity},
    model::{Body, FieldPath, Key, Kind},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::quoted,
    world::Lookup,
};

pub static RULE: Rule = Rule {
    id: "metrics-api-unavailable",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "The external metrics API is absent, down, or not KEDA's",
    explanation: "The HPA fetches every metric but `cpu` and `memory` through the APIService \
        `v1beta1.external.metrics.k8s.io`. A cluster has only one, so another adapter, such as \
        Datadog's or prometheus-adapter, displaces KEDA's. Without it a workload wakes from zero, \
        and scales no further.",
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
 ---
 apiVersion: apiregistration.k8s.io/v1
 kind: APIService
 metadata: {name: v1beta1.external.metrics.k8s.io}
 spec:
-  service: {namespace: monitoring, name: prometheus-adapter}
+  service: {namespace: keda, name: keda-metrics-apiserver}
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

const NAME: &str = "v1beta1.external.metrics.k8s.io";

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    if context
        .scaled_object()
        .is_none_or(|scaled| scaled.triggers.iter().all(|trigger| trigger.is_resource()))
    {
        return;
    }
    let key = Key::new(Kind::ApiService, "", NAME);
    let (problem, help) = match context.world.get(&key) {
        // Where all of KEDA is missing, one finding says so.
        Lookup::Absent if context.keda.operator().is_some() => {
            ("does not exist".into(), "install KEDA's metrics server")
        }
        Lookup::Found(found) => match &found.body {
            Body::ApiService(api) if !is_kedas(context, &api.service.name) => (
                format!("is served by {}, not by KEDA", quoted(&api.service.name)),
                "turn off the other adapter's external metrics, and apply KEDA's APIService again",
            ),
            Body::ApiService(api) if let Some(reason) = &api.outage => (
                format!("is not Available ({})", quoted(reason)),
                "see that KEDA's metrics server runs, and that the API server can reach it",
            ),
            _ => return,
        },
        _ => return,
    };
    let message = format!("the APIService {NAME} {problem}, so the HPA gets no metrics from KEDA");
    findings.push(
        RULE.finding(FieldPath::of("spec.triggers"), message, help)
            .depending_on(key),
    );
}

/// KEDA's chart names the Service after the operator, which can be renamed.
fn is_kedas(context: &RuleContext, service: &str) -> bool {
    service.contains("keda")
        || context
            .keda
            .operator()
            .is_some_and(|operator| service.starts_with(operator.key.name.as_str()))
}
