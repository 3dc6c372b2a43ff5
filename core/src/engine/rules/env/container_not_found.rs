use crate::engine::{
    finding::{Finding, Severity},
    model::{FieldPath, Kind},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::{listed, quoted},
};

pub static RULE: Rule = Rule {
    id: "env-container-not-found",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "`envSourceContainerName` names no container",
    explanation: "KEDA builds that container's env for every trigger, whether or not the trigger reads \
        it, so all of them fail. Init containers and injected sidecars do not count.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledJob
 metadata: {name: report}
 spec:
-  envSourceContainerName: app
+  envSourceContainerName: report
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

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let (Some(scaled), Some(template)) = (context.scaled(), context.pod_template()) else {
        return;
    };
    let is_job = context.object.key.kind == Kind::ScaledJob;
    if template.containers.is_empty() {
        // A target without containers just has an empty env.
        if is_job {
            let path = FieldPath::of("spec.jobTargetRef.template");
            findings.push(RULE.finding(
                path,
                "the job has no container, so every trigger fails",
                "add one under spec.containers",
            ));
        }
    } else if let Some(name) = scaled.env_container()
        && template.container(Some(name)).is_none()
    {
        let path = FieldPath::of(if is_job {
            "spec"
        } else {
            "spec.scaleTargetRef"
        })
        .fields("envSourceContainerName");
        let message = format!(
            "{} has no container {}, so every trigger fails",
            context.pods_title(),
            quoted(name)
        );
        let names = listed(
            template
                .containers
                .iter()
                .map(|container| quoted(&container.name)),
            "or",
        );
        let help =
            format!("name {names}, or remove envSourceContainerName to use the first container");
        findings.push(
            RULE.finding(path, message, help)
                .about(name)
                .depending_on(context.target_key()),
        );
    }
}
