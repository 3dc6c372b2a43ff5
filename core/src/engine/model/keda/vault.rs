//! The vaults of an authentication, and how KEDA logs in to each.

use std::collections::HashSet;

use serde::Deserialize;

use crate::engine::{model::Text, placeholder};

/// Why KEDA cannot log in to a vault that it has to read.
#[derive(Clone, Debug, PartialEq)]
pub struct VaultFault {
    pub field: &'static str,
    pub problem: &'static str,
    pub help: &'static str,
    /// Otherwise KEDA only logs it, and builds the trigger without the vault's parameters.
    pub stops_trigger: bool,
    /// `VAULT_TOKEN` on the operator would do instead.
    pub lacks_token: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodIdentity {
    pub provider: Text,
    pub identity_id: Option<Text>,
    pub identity_tenant_id: Option<Text>,
    pub identity_authority_host: Text,
    pub identity_owner: Text,
    pub role_arn: Option<Text>,
    #[serde(rename = "externalID")]
    pub external_id: Text,
}

impl PodIdentity {
    pub fn is_owned_by_workload(&self) -> bool {
        self.identity_owner == "workload"
    }
}

/// An item of any of the lists; each uses some of the fields.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Entry {
    #[serde(deserialize_with = "shortened")]
    pub parameter: Text,
    pub name: Text,
    pub key: Text,
    pub container_name: Text,
    pub service_account_name: Text,
    path: Text,
    #[serde(rename = "type")]
    engine: Text,
}

/// No scaler reads a parameter with so long a name, and every trigger would go over it again.
fn shortened<'de, D: serde::Deserializer<'de>>(name: D) -> Result<Text, D::Error> {
    Text::deserialize(name).map(|name| name[..name.floor_char_boundary(256)].into())
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Vault {
    pub secrets: Vec<Entry>,
    pub pod_identity: Option<PodIdentity>,
    pub credentials: Credentials,
    address: Text,
    role: Text,
    mount: Text,
    pub authentication: Text,
    pub credential: Option<Login>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Credentials {
    client_id: Text,
    tenant_id: Text,
    pub client_secret: Option<Credential>,
    pub access_key: Option<Credential>,
    pub access_secret_key: Option<Credential>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Credential {
    pub value_from: CredentialSource,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CredentialSource {
    pub secret_key_ref: Entry,
}

impl Vault {
    /// KEDA opens a vault only for its secrets, and with credentials only if it has no identity.
    pub fn uses_credentials(&self) -> bool {
        let identity = self.pod_identity.as_ref();
        !self.secrets.is_empty()
            && identity.is_none_or(|identity| matches!(&*identity.provider, "" | "none"))
    }
}

/// HashiCorp Vault's `credential`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Login {
    token: Text,
    service_account: Text,
    pub service_account_name: Text,
}

/// How KEDA reaches HashiCorp Vault.
#[derive(Clone, Debug, PartialEq)]
pub struct VaultLogin {
    pub address: Text,
    /// The file of the operator's whose token it logs in with. Empty for the operator's default.
    pub token_file: Option<Text>,
    /// Several parameters come from one certificate of the PKI engine.
    pub shares_certificate: bool,
}

impl VaultLogin {
    pub fn of(vault: &Vault) -> Option<Self> {
        let token_file = match &vault.credential {
            _ if vault.authentication != "kubernetes" => None,
            None => Some(Text::default()),
            Some(login) if !login.service_account_name.is_empty() => None,
            Some(login) => Some(login.service_account.clone()).filter(|file| !file.is_empty()),
        };
        let mut paths = HashSet::new();
        let mut certificates = vault.secrets.iter().filter(|secret| secret.engine == "pki");
        (!vault.secrets.is_empty()).then(|| Self {
            address: vault.address.clone(),
            token_file,
            shares_certificate: certificates.any(|secret| !paths.insert(&secret.path)),
        })
    }
}

type Problem = (&'static str, &'static str);

pub fn faults(hashicorp: &Vault, azure: &Vault, gcp: &Vault, aws: &Vault) -> Box<[VaultFault]> {
    let has = |credential: &Option<Credential>| {
        credential
            .as_ref()
            .is_some_and(|it| !it.value_from.secret_key_ref.name.is_empty())
    };
    let (of_azure, of_aws) = (&azure.credentials, &aws.credentials);
    let vaults = [
        (
            "spec.hashiCorpVault",
            hashicorp,
            true,
            hashicorp_problem(hashicorp),
        ),
        (
            "spec.azureKeyVault",
            azure,
            true,
            cloud_problem(
                azure,
                &["azure-workload", "azure"],
                has(&of_azure.client_secret)
                    && !of_azure.client_id.is_empty()
                    && !of_azure.tenant_id.is_empty(),
                "give it podIdentity.provider: azure-workload, or credentials with clientId, tenantId and clientSecret",
            ),
        ),
        (
            "spec.gcpSecretManager",
            gcp,
            false,
            cloud_problem(
                gcp,
                &["gcp"],
                has(&gcp.credentials.client_secret),
                "give it podIdentity.provider: gcp, or credentials.clientSecret",
            ),
        ),
        (
            "spec.awsSecretManager",
            aws,
            false,
            cloud_problem(
                aws,
                &["aws"],
                has(&of_aws.access_key) && has(&of_aws.access_secret_key),
                "give it podIdentity.provider: aws, or credentials with accessKey and accessSecretKey",
            ),
        ),
    ];
    let faults = vaults
        .into_iter()
        .filter_map(|(field, vault, stops_trigger, problem)| {
            let (problem, help) = problem.filter(|_| !vault.secrets.is_empty())?;
            Some(VaultFault {
                field,
                problem,
                help,
                stops_trigger,
                lacks_token: vault.authentication == "token",
            })
        });
    faults.collect()
}

fn hashicorp_problem(vault: &Vault) -> Option<Problem> {
    let login = vault.credential.as_ref();
    let has_no_account =
        |login: &Login| login.service_account.is_empty() && login.service_account_name.is_empty();
    Some(match vault.authentication.as_str() {
        "token" if login.is_none_or(|login| login.token.is_empty()) => (
            "has no token",
            "set credential.token, or VAULT_TOKEN on KEDA's operator",
        ),
        "kubernetes" if vault.role.is_empty() || vault.mount.is_empty() => (
            "lacks `role` or `mount`",
            "set `role` to the Vault role, and `mount` to the path of its Kubernetes login, such as kubernetes",
        ),
        "kubernetes" if login.is_some_and(has_no_account) => (
            "has a `credential` that names no ServiceAccount",
            "set credential.serviceAccountName, or remove `credential` to log in as KEDA's operator",
        ),
        "token" | "kubernetes" => return None,
        method if placeholder::is_in(method) => return None,
        _ => (
            "has an `authentication` that KEDA does not support",
            "set it to kubernetes or token",
        ),
    })
}

/// The authentication's own `podIdentity` is for the trigger, and does not open a vault.
fn cloud_problem(
    vault: &Vault,
    providers: &[&str],
    has_credentials: bool,
    help: &'static str,
) -> Option<Problem> {
    match vault
        .pod_identity
        .as_ref()
        .map_or("", |identity| &identity.provider)
    {
        "" | "none" => (!has_credentials).then_some((
            "has neither whole credentials nor a podIdentity of its own",
            help,
        )),
        provider => (!providers.contains(&provider) && !placeholder::is_in(provider))
            .then_some(("has a podIdentity provider that cannot open it", help)),
    }
}
