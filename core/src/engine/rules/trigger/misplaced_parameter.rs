use super::ignored;
use crate::engine::{
    catalog::Reason,
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "misplaced-parameter",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A parameter is given where its scaler does not read it",
    explanation: "Each parameter has its own sources: the trigger's metadata, a variable through \
        `<name>FromEnv`, or the authentication. KEDA ignores it anywhere else.",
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
-        listLengthFromEnv: BATCH_SIZE
+        listLength: "20"
"#,
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for stray in ignored::in_metadata(context) {
        if let Reason::Misplaced(parameter) = stray.reason {
            let message = format!(
                "the {} scaler ignores {} in metadata",
                stray.scaler.name,
                stray.title()
            );
            findings.push(stray.finding(
                &RULE,
                context,
                message,
                parameter.how_to_give(context.keda.version),
            ));
        }
    }
}
