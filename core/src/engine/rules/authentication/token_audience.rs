use crate::engine::{
    finding::{Finding, Severity},
    installation::VAULT_AUDIENCE,
    model::{Audience, FieldPath, Key, Kind, Origin, Text, Tokens},
    resolve::{RuleContext, UsedAuthentication},
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "token-audience-missing",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "An authentication needs a ServiceAccount's token, and KEDA's operator has no audience for it",
    explanation: "From KEDA 2.21 on, the operator mints a token for `boundServiceAccountToken` or for Vault's \
        `credential.serviceAccountName` only if `KEDA_SERVICE_ACCOUNT_TOKEN_AUDIENCES` names that ServiceAccount, \
        and reads a token file only if it approves the file's audience. No field of the authentication can \
        choose one. The server that gets the token must accept the audience too. Where scaleguard cannot see \
        the operator's settings, this is only a note.",
    example: Example(
        r#"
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
             - name: KEDA_SERVICE_ACCOUNT_TOKEN_AUDIENCES
-              value: '[{"audience": "vault"}]'
+              value: '[{"audience": "metrics", "namespace": "default", "serviceAccountName": "default"}]'
 ---
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: metrics}
 spec:
   boundServiceAccountToken:
     - {parameter: bearerToken, serviceAccountName: default}
"#,
    ),
};

const API_TOKEN_FILE: &str = "/var/run/secrets/kubernetes.io/serviceaccount/token";
const MINTING_VALUE: &str = "permissions.operator.restrict.serviceAccountTokenCreationRoles";

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let audiences = match &context.keda.tokens {
        Some(Tokens::Legacy) => return,
        Some(Tokens::For(audiences)) => Some(&audiences[..]),
        None => None,
    };
    for used in &context.authentications {
        let found = minted(context, used, audiences).chain(from_file(context, used, audiences));
        // One deploy may bring the operator's new settings.
        let operator = context.keda.operator().map(|operator| operator.key.clone());
        findings.extend(
            found.map(|finding| finding.depending_on(used.evidence().or(operator.clone()))),
        );
    }
}

/// A finding's subject is the ServiceAccount, as `NAMESPACE/NAME`.
fn minted<'a>(
    context: &'a RuleContext,
    used: &'a UsedAuthentication,
    audiences: Option<&'a [Audience]>,
) -> impl Iterator<Item = Finding> + 'a {
    let spec = used.spec().filter(|spec| spec.file_path.is_empty());
    let is_cluster_wide = used.key().kind == Kind::ClusterTriggerAuthentication;
    spec.into_iter().flat_map(|spec| &spec.bindings).filter_map(move |binding| {
        let (namespace, name): (&Text, _) = match &binding.origin {
            Origin::Token { account } if is_cluster_wide => (&context.keda.namespace, account),
            Origin::Token { account } | Origin::VaultLogin { account } => (&context.object.key.namespace, account),
            _ => return None,
        };
        let is_mapped = |entry: &Audience| (&entry.namespace, &entry.service_account_name) == (namespace, name);
        if namespace.is_empty() || audiences.is_some_and(|audiences| audiences.iter().any(is_mapped)) {
            return None;
        }
        let account = context.title(&Key::new(Kind::ServiceAccount, namespace.clone(), name.clone()));
        let (reader, version) = (used.title(), context.keda.version);
        let help = format!("in KEDA's chart, add its name, its namespace and an audience that the server accepts to {MINTING_VALUE}");
        let finding = |message| used.finding(&RULE, binding.path(), message, help).about(format_args!("{namespace}/{name}"));
        Some(match audiences {
            Some(_) => finding(format!("KEDA {version} has no audience for {account}, so it mints no token for {reader}"))
                .doubtful_if(!context.keda.version_is_certain || (namespace == &context.keda.namespace && !context.keda.namespace_is_certain)),
            None => finding(format!(
                "whether KEDA {version} has an audience for {account} is unchecked, since its operator's settings cannot be read"
            ))
            .note(),
        })
    })
}

fn from_file(
    context: &RuleContext,
    used: &UsedAuthentication,
    audiences: Option<&[Audience]>,
) -> Option<Finding> {
    let spec = used.spec().filter(|spec| spec.file_path.is_empty())?;
    let file = spec.vault_login.as_ref()?.token_file.as_ref()?;
    let (reader, version) = (used.title(), context.keda.version);
    let finding = |message: String, help: &str| {
        let path = FieldPath::of("spec.hashiCorpVault.credential");
        used.finding(&RULE, path, message, help)
            .about("token file")
            .doubtful_if(!context.keda.version_is_certain)
    };
    Some(if file == API_TOKEN_FILE {
        // Any other audience may be the API server's.
        let is_certain =
            audiences.is_some_and(|all| all.iter().all(|entry| entry.audience == VAULT_AUDIENCE));
        finding(
            format!("{reader} logs in to Vault with the operator's API token, whose audience KEDA {version} does not approve by default"),
            "remove `credential`, and let Vault's role accept the audience of hashiCorpVault.kubernetesAuth.audience in KEDA's chart",
        )
        .doubtful_if(!is_certain)
    } else if audiences.is_some_and(<[_]>::is_empty) {
        finding(
            format!(
                "{reader} logs in to Vault with a token file, and KEDA {version} approves no audience"
            ),
            "set hashiCorpVault.kubernetesAuth.audience and projectedTokenMountPath in KEDA's chart",
        )
    } else if !context.keda.gains_policies {
        return None;
    } else if file.is_empty() {
        finding(
            format!("KEDA {version} logs in to Vault with another token, whose audience is {}", quoted(VAULT_AUDIENCE)),
            "let Vault's role accept that audience, or set hashiCorpVault.kubernetesAuth.audience in KEDA's chart; \
             Vault also needs a reviewer token of its own",
        )
        .doubtful_if(true)
    } else {
        finding(
            format!("KEDA {version} logs in to Vault with a token file only if the token expires and has an approved audience"),
            "add the file's audience to operator.serviceAccountTokens.additionalAllowedAudiences in KEDA's chart",
        )
        .doubtful_if(true)
    })
}
