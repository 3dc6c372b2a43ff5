use crate::engine::{
    finding::{Finding, Severity},
    model::FieldPath,
    placeholder,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "vault-address-refused",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "KEDA's operator may not call the address of an authentication's Vault",
    explanation: "From KEDA 2.21 on, `KEDA_OUTBOUND_FILTER` in the mode `enforce` lists the only addresses of \
        HashiCorp Vault that the operator calls. It compares the scheme, the host and the port as they are written, \
        so `https://vault` and `https://vault:443` differ.",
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
           image: keda:2.21.1
           env:
             - name: KEDA_OUTBOUND_FILTER
               value: '{hashiCorpVault: {mode: enforce, allowedEndpoints: [https://vault.example.com]}}'
 ---
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: broker}
 spec:
   hashiCorpVault:
-    address: https://vault.example.com:443
+    address: https://vault.example.com
     authentication: token
     credential: {token: example}
     secrets: [{parameter: host, key: url, path: secret/broker}]
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some((operator, allowed)) = context
        .keda
        .policies()
        .and_then(|(key, own)| Some((key, own.vault_addresses.as_ref()?)))
    else {
        return;
    };
    for used in &context.authentications {
        if let Some(spec) = used.spec().filter(|spec| spec.file_path.is_empty())
            && let Some(login) = &spec.vault_login
            && !placeholder::is_in(&login.address)
            && !allowed
                .iter()
                .any(|entry| origin(entry).eq_ignore_ascii_case(origin(&login.address)))
        {
            let message = format!(
                "KEDA's operator may not call the address of Vault in {}",
                used.title()
            );
            let help = "write it as it is listed, or add it to operator.outboundFilter.hashiCorpVault.allowedEndpoints in KEDA's chart";
            findings.push(
                used.finding(
                    &RULE,
                    FieldPath::of("spec.hashiCorpVault.address"),
                    message,
                    help,
                )
                .about(used.key())
                .depending_on(used.evidence().unwrap_or_else(|| operator.clone()))
                .doubtful_if(!context.keda.version_is_certain),
            );
        }
    }
}

/// The scheme, the host and the port.
fn origin(url: &str) -> &str {
    let host = url.find("://").map_or(0, |at| at + "://".len());
    let end = url[host..]
        .find(['/', '?', '#'])
        .map_or(url.len(), |at| host + at);
    url[..end].trim()
}
