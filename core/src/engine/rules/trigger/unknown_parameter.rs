use super::ignored;
use crate::engine::{
    catalog::Reason,
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    version::Version,
};

pub static RULE: Rule = Rule {
    id: "unknown-parameter",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A trigger has a parameter that its scaler does not know",
    explanation: "KEDA ignores it without a word, so a misspelt parameter silently has its default. Names \
        are case-sensitive. `external` scalers take any metadata. On a KEDA that is newer than scaleguard's \
        catalog the parameter may be new, so it is reported as unchecked.",
    example: Example(
        r#"
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: redis
       metadata:
         address: redis.queues:6379
         listName: jobs
-        listLenght: "20"
+        listLength: "20"
"#,
    ),
};

/// Fields that slip into a trigger's metadata with one indentation too many.
const FIELDS: [(&str, &[&str]); 3] = [
    (
        "to the object's `spec`",
        &[
            "minReplicaCount",
            "maxReplicaCount",
            "idleReplicaCount",
            "pollingInterval",
            "cooldownPeriod",
            "initialCooldownPeriod",
            "successfulJobsHistoryLimit",
            "failedJobsHistoryLimit",
        ],
    ),
    (
        "to the trigger, beside `type`",
        &["metricType", "useCachedMetrics", "authenticationRef"],
    ),
    (
        "to `spec.scaleTargetRef`, or in a ScaledJob to `spec`",
        &["envSourceContainerName"],
    ),
];

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for stray in ignored::in_metadata(context) {
        if let Some((home, _)) = FIELDS
            .iter()
            .find(|(_, fields)| fields.contains(&stray.key))
        {
            let message = format!(
                "{} is not a parameter of the scaler, so KEDA ignores it in metadata",
                stray.title()
            );
            findings.push(stray.finding(&RULE, context, message, format!("move it {home}")));
            continue;
        }
        let lead = match stray.reason {
            Reason::Misspelt(place) => Some(format!("did you mean `{}`?", place.key())),
            Reason::Dropped(release) => Some(format!("KEDA {release} was the last to read it")),
            Reason::Unknown => None,
            _ => continue,
        };
        let scaler = stray.scaler.name;
        if context.keda.version > Version::NEWEST && !matches!(stray.reason, Reason::Dropped(_)) {
            findings.push(
                lead.into_iter()
                    .fold(stray.unchecked(&RULE, context), Finding::with_lead),
            );
            continue;
        }
        let message = format!(
            "the {scaler} scaler has no parameter {}, so KEDA ignores it",
            stray.title()
        );
        let help = format!("remove it; `scaleguard explain {scaler}` lists the parameters");
        let finding = stray.finding(&RULE, context, message, help);
        findings.push(lead.into_iter().fold(finding, Finding::with_lead));
    }
}
