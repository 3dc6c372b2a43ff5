use crate::engine::{
    finding::{Finding, Severity},
    model::{FieldPath, Kind},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "auth-file-path",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "An authentication has a `filePath` that KEDA refuses",
    explanation: "Only a ClusterTriggerAuthentication may read its parameters from a file of the \
        operator's. The path is relative to the operator's `--filepath-auth-root-path`, and may not \
        hold `..`.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
-kind: TriggerAuthentication
+kind: ClusterTriggerAuthentication
 metadata: {name: broker}
 spec:
   filePath: broker.json
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for used in &context.authentications {
        let Some(file) = used
            .spec()
            .map(|spec| &spec.file_path)
            .filter(|file| !file.is_empty())
        else {
            continue;
        };
        let (fault, help) = if used.key().kind == Kind::TriggerAuthentication {
            (
                "only a ClusterTriggerAuthentication may have",
                "use that kind, or take the parameters from a Secret",
            )
        } else if file.starts_with('/') || file.contains("..") {
            (
                "is absolute or holds `..`",
                "give it relative to the operator's --filepath-auth-root-path",
            )
        } else {
            continue;
        };
        let message = format!("{} has a filePath, which {fault}", used.title());
        findings.push(
            used.finding(&RULE, FieldPath::of("spec.filePath"), message, help)
                .about(used.key())
                .depending_on(used.evidence()),
        );
    }
}
