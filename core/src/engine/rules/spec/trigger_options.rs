use crate::engine::{
    finding::{Finding, Severity},
    model::Kind,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    version::Version,
};

pub static RULE: Rule = Rule {
    id: "unsupported-trigger-option",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A trigger has `useCachedMetrics` or `metricType` where KEDA refuses it",
    explanation: "`cpu`, `memory` and `cron` have no metrics to cache. A ScaledJob has no HPA, so KEDA refuses \
        `metricType` on its triggers, and ignores `useCachedMetrics` there.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: cron
-      useCachedMetrics: true
       metadata: {timezone: Etc/UTC, start: 0 8 * * *, end: 0 18 * * *, desiredReplicas: '3'}
",
    ),
};

const JOB_METRIC_TYPE_REFUSED: Version = Version::v2(7);

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let is_job = context.object.key.kind == Kind::ScaledJob;
    for trigger in &context.triggers {
        let spec = trigger.spec;
        let refusal = |field, message: String| {
            RULE.finding(
                trigger.path().fields(field),
                message,
                format!("remove {field}"),
            )
            .about(format_args!("{}/{field}", spec.scaler))
        };
        if spec.use_cached_metrics && (spec.is_resource() || spec.scaler == "cron") {
            findings.push(
                refusal(
                    "useCachedMetrics",
                    format!("KEDA refuses useCachedMetrics on a {} trigger", spec.scaler),
                )
                .warning_if(context.validates_triggers() != Some(true)),
            );
        } else if spec.use_cached_metrics && is_job {
            findings.push(
                refusal(
                    "useCachedMetrics",
                    "useCachedMetrics has no effect in a ScaledJob".into(),
                )
                .warning_if(true),
            );
        }
        if is_job && !spec.metric_type.is_empty() {
            let finding = refusal(
                "metricType",
                "KEDA refuses metricType in a ScaledJob, which has no HPA".into(),
            );
            findings.push(finding.doubtful_if(context.keda.version < JOB_METRIC_TYPE_REFUSED));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{TRIGGER, paths, scaled_job, scaled_object};

    #[test]
    fn a_job_takes_neither_option() {
        let triggers =
            format!("triggers: [{{{TRIGGER}, metricType: Value, useCachedMetrics: true}}]");
        let expected = [
            "Warning spec.triggers[0].useCachedMetrics",
            "Error spec.triggers[0].metricType",
        ];
        assert_eq!(
            paths(&super::RULE, &scaled_job("name: job", &triggers)),
            expected
        );
        assert!(paths(&super::RULE, &scaled_object(&triggers)).is_empty());
    }
}
