use crate::engine::{
    finding::{Finding, Severity},
    model::FieldPath,
    resolve::RuleContext,
    resolve::{Gap, Purpose, Supply, Unset},
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "secret-access-restricted",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "KEDA's restricted Secret access hides a Secret that a trigger reads",
    explanation: "With `KEDA_RESTRICT_SECRET_ACCESS` on the operator, every authentication reads its Secrets \
        from KEDA's namespace, and variables that a workload elsewhere takes from Secrets are \
        skipped.",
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
           env: [{name: KEDA_RESTRICT_SECRET_ACCESS, value: 'true'}]
 ---
 apiVersion: v1
 kind: Secret
 metadata:
   name: broker
+  namespace: keda
 stringData: {url: 'amqp://broker.example.com'}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: broker}
 spec:
   secretTargetRef:
     - {parameter: host, name: broker, key: url}
",
    ),
};

const CAUSE: &str = "KEDA's operator has restricted Secret access (KEDA_RESTRICT_SECRET_ACCESS)";

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let home = quoted(&context.keda.namespace);
    for reference in context
        .unresolved
        .iter()
        .filter(|reference| matches!(reference.purpose, Purpose::Hidden(_)))
    {
        let message = format!(
            "{CAUSE}, so it reads {} from namespace {home}, where there is none",
            reference.key
        );
        let finding = RULE.finding(
            reference.path.clone(),
            message,
            format!("create the Secret in {home}"),
        );
        findings.push(
            finding
                .about(&reference.key)
                .depending_on(reference.key.clone()),
        );
    }

    let mut report = |supply: &Supply, path: &dyn Fn() -> FieldPath| {
        if let Some(Gap::Variable {
            variable,
            why: Unset::Hidden(secret),
            ..
        }) = supply.gap()
        {
            let message = format!(
                "{CAUSE}, so it cannot take the variable {} from {secret}",
                quoted(variable)
            );
            let help = format!(
                "supply {} through an authentication, from a Secret in {home}",
                quoted(&supply.name)
            );
            findings.push(
                RULE.finding(path(), message, help)
                    .about(variable)
                    .depending_on(secret.clone()),
            );
        }
    };
    for trigger in &context.triggers {
        trigger.env.iter().for_each(|(name, supply)| {
            report(supply, &|| trigger.metadata_path(format!("{name}FromEnv")))
        });
    }
    for used in &context.authentications {
        used.parameters()
            .for_each(|supply| report(supply, &|| used.path(FieldPath::default())));
    }
}
