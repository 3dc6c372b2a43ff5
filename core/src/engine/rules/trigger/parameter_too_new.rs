use super::ignored;
use crate::engine::{
    catalog::Reason,
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "parameter-too-new",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A parameter needs a newer KEDA than the cluster has",
    explanation: "This KEDA ignores the parameter, and it takes effect on the day that KEDA is upgraded.",
    example: Example(
        r#"
 # KEDA 2.14
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: prometheus
       metadata:
         serverAddress: http://prometheus.monitoring:9090
         query: sum(jobs_waiting)
         threshold: "100"
-        timeout: "5000"
"#,
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for stray in ignored::in_metadata(context) {
        if let Reason::TooNew(release) = stray.reason {
            let message = format!(
                "{} needs KEDA {release}, and {} ignores it",
                stray.title(),
                context.keda.version
            );
            findings.push(stray.finding(&RULE, context, message, "upgrade KEDA, or remove it"));
        }
    }
}
