use super::served;
use crate::engine::{
    catalog::Source,
    finding::{Edit, Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    version::Version,
};

pub static RULE: Rule = Rule {
    id: "deprecated-metric-name",
    severity: Severity::Error,
    impact: Impact::Deprecated,
    summary: "A trigger has the deprecated parameter `metricName`",
    explanation: "KEDA deprecated it in 2.10 and has ignored it since 2.12; the trigger's `name` \
        identifies it instead. It is left alone where the scaler really reads it, as \
        `aws-cloudwatch` and `azure-monitor` do, and in `external` triggers. `scaleguard fix` \
        removes it.",
    example: Example(
        r#"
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
-        metricName: jobs_waiting
"#,
    ),
};

pub const METRIC_NAME: &str = "metricName";
const DEPRECATED: Version = Version::v2(10);
const REMOVED: Version = Version::v2(12);

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let version = context.keda.version;
    if version < DEPRECATED {
        return;
    }
    for (trigger, scaler) in served(context) {
        if trigger.spec.metadata.get(METRIC_NAME).is_none()
            || scaler.reads(Source::Metadata, METRIC_NAME, version)
        {
            continue;
        }
        let message = if version < REMOVED {
            format!("`metricName` is deprecated since KEDA {DEPRECATED}, and {REMOVED} removes it")
        } else {
            format!("`metricName` was removed in KEDA {REMOVED}, and {version} ignores it")
        };
        let path = trigger.metadata_path(METRIC_NAME);
        // A guessed version may be one whose scaler still reads it.
        let last_read = scaler
            .covered_releases()
            .filter(|&release| {
                release < version && scaler.reads(Source::Metadata, METRIC_NAME, release)
            })
            .last();
        let edit = (context.keda.surely_has(DEPRECATED)
            && (last_read.is_none() || context.keda.version_is_known))
            .then(|| Edit::Remove(path.clone()));
        let finding = RULE.finding(
            path,
            message,
            "remove it; to name the trigger, set `name` beside `type`",
        );
        findings.push(
            finding
                .about(scaler.name)
                .doubtful_if(!context.keda.version_is_certain)
                .with_edits(edit),
        );
    }
}
