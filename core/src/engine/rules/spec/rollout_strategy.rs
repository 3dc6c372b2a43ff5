use crate::engine::{
    finding::{Edit, Finding, Severity},
    model::FieldPath,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    version::Version,
};

pub static RULE: Rule = Rule {
    id: "deprecated-rollout-strategy",
    severity: Severity::Error,
    impact: Impact::Deprecated,
    summary: "A ScaledJob has `rolloutStrategy`",
    explanation: "KEDA 2.8 moved this field to `rollout.strategy`. The values are the same.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledJob
 metadata: {name: report}
 spec:
-  rolloutStrategy: gradual
+  rollout: {strategy: gradual}
   jobTargetRef:
     template:
       spec:
         containers: [{name: report, image: report}]
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

const DEPRECATED: Version = Version::v2(8);

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(scaled) = context
        .scaled()
        .filter(|_| context.keda.version >= DEPRECATED)
    else {
        return;
    };
    let Some(old) = scaled
        .rollout_strategy
        .as_deref()
        .filter(|old| !old.is_empty())
    else {
        return;
    };
    let path = FieldPath::of("spec.rolloutStrategy");
    let edit = match scaled
        .rollout
        .as_ref()
        .map(|rollout| &rollout.strategy)
        .filter(|new| !new.is_empty())
    {
        None => Some(Edit::Move {
            from: path.clone(),
            to: FieldPath::of("spec.rollout.strategy"),
        }),
        // Where the two differ, only the author knows which was meant.
        Some(new) => (new == old).then(|| Edit::Remove(path.clone())),
    };
    let finding = RULE.finding(
        path,
        format!("rolloutStrategy is deprecated since KEDA {DEPRECATED}"),
        "move its value to spec.rollout.strategy",
    );
    findings.push(
        finding
            .with_edits(edit)
            .doubtful_if(!context.keda.version_is_certain),
    );
}
