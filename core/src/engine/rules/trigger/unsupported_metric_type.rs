use super::faults::{self, Found};
use crate::engine::{
    catalog::{Cause, Inputs},
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::{listed, quoted},
};

pub static RULE: Rule = Rule {
    id: "unsupported-metric-type",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A trigger's `metricType` is not one that its scaler takes",
    explanation: "`cpu` and `memory` take `Utilization` or `AverageValue`. The other scalers take \
        `AverageValue`, their default, or `Value`.",
    example: Example(
        r#"
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: prometheus
-      metricType: Utilization
+      metricType: AverageValue
       metadata:
         serverAddress: http://prometheus.monitoring:9090
         query: sum(jobs_waiting)
         threshold: "100"
"#,
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for found in faults::all(context).filter(|found| matches!(found.fault.cause, Cause::MetricType))
    {
        let Found {
            trigger, scaler, ..
        } = found;
        let given = &trigger.spec.metric_type;
        let message = format!(
            "the {} scaler does not take `metricType` {}",
            scaler.name,
            quoted(given)
        );
        let allowed = scaler
            .metric_types(context.keda.version)
            .iter()
            .map(|name| format!("`{name}`"));
        let help = format!("set it to {}", listed(allowed, "or"));
        // A scaler refuses only `Utilization` itself. Any other word is refused in the HPA, if it gets there.
        let reaches_hpa = context.scaled_object().is_some() && !trigger.feeds_formula();
        let harmless = !reaches_hpa && given != "Utilization" && !trigger.spec.is_resource();
        findings.push(
            found
                .finding(&RULE, trigger.path().fields("metricType"), message, help)
                .warning_if(harmless),
        );
    }
}
