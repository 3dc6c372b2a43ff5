use crate::engine::{
    finding::{Finding, Severity},
    model::{FieldPath, Object},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "vault-login-missing",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "An authentication reads from a vault, and gives KEDA no way to log in",
    explanation: "HashiCorp Vault needs a token, or a `role` and a `mount`. The vaults of Azure, \
        AWS and GCP each need `credentials` or a `podIdentity` of their own: the top-level \
        `podIdentity` is used only for the trigger. Without a login to HashiCorp's or Azure's, \
        KEDA fails the trigger. For the other two it carries on without their parameters, so an \
        object that uses them only gets a warning. A missing HashiCorp token is also only a \
        warning, unless scaleguard can see that KEDA's operator has no `VAULT_TOKEN` variable.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: broker}
 spec:
   azureKeyVault:
     vaultUri: https://vault.example.com
+    podIdentity: {provider: azure-workload}
     secrets: [{parameter: host, name: broker-url}]
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let operator = context.keda.operator();
    let may_have_token = operator
        .and_then(Object::operator)
        .is_none_or(|it| it.may_have_vault_token);
    for used in &context.authentications {
        // A file replaces every other source.
        let spec = used.spec().filter(|spec| spec.file_path.is_empty());
        for fault in spec.into_iter().flat_map(|spec| &spec.vault_faults) {
            if fault.lacks_token && may_have_token && operator.is_some() {
                continue;
            }
            let vault = fault.field.trim_start_matches("spec.");
            let message = format!(
                "{vault} in {} {}, so KEDA cannot log in",
                used.title(),
                fault.problem
            );
            let on_operator = operator
                .filter(|_| fault.lacks_token)
                .map(|it| it.key.clone());
            findings.push(
                used.finding(&RULE, FieldPath::of(fault.field), message, fault.help)
                    .about(format_args!("{}/{vault}", used.key()))
                    .depending_on(used.evidence().or(on_operator))
                    .warning_if(!used.is_judged() && !fault.stops_trigger)
                    .doubtful_if(fault.lacks_token && may_have_token),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{authentication, document, paths};

    const SECRETS: &str = "secrets: [{parameter: host, name: mq}]";
    const KEY: &str = "{valueFrom: {secretKeyRef: {name: s, key: k}}}";

    fn verdict(around: &str, vault: &str, fields: &str) -> String {
        let yaml =
            around.to_owned() + &authentication(&format!("{vault}: {{{SECRETS}, {fields}}}"));
        paths(&super::RULE, &yaml)
            .concat()
            .split(' ')
            .next()
            .unwrap()
            .into()
    }

    #[test]
    fn each_vault_needs_one_whole_way_in() {
        for (vault, fields, expected) in [
            (
                "hashiCorpVault",
                "authentication: kubernetes, role: r, mount: m",
                "",
            ),
            (
                "hashiCorpVault",
                "authentication: kubernetes, role: r",
                "Error",
            ),
            (
                "hashiCorpVault",
                "authentication: kubernetes, role: r, mount: m, credential: {token: t}",
                "Error",
            ),
            (
                "hashiCorpVault",
                "authentication: kubernetes, role: r, mount: m, credential: {serviceAccount: /t}",
                "",
            ),
            ("hashiCorpVault", "authentication: approle", "Error"),
            (
                "hashiCorpVault",
                "authentication: token, credential: {token: t}",
                "",
            ),
            ("hashiCorpVault", "authentication: token", "Warning"),
            (
                "azureKeyVault",
                &format!("credentials: {{clientId: a, tenantId: b, clientSecret: {KEY}}}"),
                "",
            ),
            (
                "azureKeyVault",
                &format!("credentials: {{clientId: a, clientSecret: {KEY}}}"),
                "Error",
            ),
            ("azureKeyVault", "podIdentity: {provider: aws}", "Error"),
            ("gcpSecretManager", "podIdentity: {provider: gcp}", ""),
            ("gcpSecretManager", "podIdentity: {provider: none}", "Error"),
            ("awsSecretManager", "podIdentity: {provider: aws}", ""),
            (
                "awsSecretManager",
                &format!("credentials: {{accessKey: {KEY}}}"),
                "Error",
            ),
            (
                "awsSecretManager",
                &format!("credentials: {{accessKey: {KEY}, accessSecretKey: {KEY}}}"),
                "",
            ),
        ] {
            assert_eq!(verdict("", vault, fields), expected, "{vault}: {fields}");
        }
        assert!(
            paths(
                &super::RULE,
                &authentication("azureKeyVault: {secrets: []}")
            )
            .is_empty()
        );
    }

    #[test]
    fn the_operator_may_hold_the_token() {
        for (variable, expected) in [("VAULT_TOKEN", ""), ("OTHER", "Error")] {
            let pod = format!(
                "spec: {{template: {{spec: {{containers: [{{env: [{{name: {variable}, value: x}}]}}]}}}}}}"
            );
            let operator = document("apps/v1", "Deployment", "name: keda-operator", &pod);
            assert_eq!(
                verdict(&operator, "hashiCorpVault", "authentication: token"),
                expected
            );
        }
    }
}
