//! The spec of a TriggerAuthentication or ClusterTriggerAuthentication.

use serde::{Deserialize, de::IgnoredAny};

use super::vault::{self, Credential, Entry, PodIdentity, Vault, VaultFault, VaultLogin};
use crate::engine::model::{Body, Entries, FieldPath, Text};

#[derive(Clone, Debug, PartialEq)]
pub struct Authentication {
    /// In the order that KEDA applies them: the last one for a parameter wins.
    pub bindings: Box<[Binding]>,
    /// The triggers' identity and those of the vaults, each with its field.
    identities: Box<[(&'static str, PodIdentity)]>,
    pub file_path: Text,
    pub oauth2: Option<Box<OAuth2>>,
    pub vault_faults: Box<[VaultFault]>,
    /// If it reads from HashiCorp Vault.
    pub vault_login: Option<Box<VaultLogin>>,
    pub service_principal: Option<Box<ServicePrincipal>>,
}

const TRIGGER_IDENTITY: &str = "spec.podIdentity";
const SECRETS_MANAGER_IDENTITY: &str = "spec.awsSecretManager.podIdentity";

impl Authentication {
    /// The identity that triggers get.
    pub fn identity(&self) -> Option<&PodIdentity> {
        self.identity_at(TRIGGER_IDENTITY)
    }

    /// The identity that opens AWS Secrets Manager.
    pub fn secrets_manager_identity(&self) -> Option<&PodIdentity> {
        self.identity_at(SECRETS_MANAGER_IDENTITY)
    }

    fn identity_at(&self, wanted: &str) -> Option<&PodIdentity> {
        let found = self.identities.iter().find(|(field, _)| *field == wanted);
        found.map(|(_, identity)| identity)
    }

    /// That one, and those that open the vaults.
    pub fn identities(&self) -> impl Iterator<Item = (FieldPath, &PodIdentity)> {
        self.identities
            .iter()
            .map(|(field, identity)| (FieldPath::of(field), identity))
    }
}

/// One thing that an authentication draws on.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    /// What the scaler gets it as. `None` for the credentials of a vault or a service principal.
    pub parameter: Option<Text>,
    pub origin: Origin,
    field: &'static str,
    index: Option<u32>,
}

impl Binding {
    pub fn path(&self) -> FieldPath {
        let path = FieldPath::of(self.field);
        match self.index {
            Some(index) => path.index(index as usize),
            None => path,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Secret {
        name: Text,
        key: Text,
    },
    ConfigMap {
        name: Text,
        key: Text,
    },
    /// A variable of the scale target; an empty container is the first.
    Env {
        variable: Text,
        container: Text,
    },
    /// A token for a ServiceAccount beside the authentication's Secrets.
    Token {
        account: Text,
    },
    /// A token for a ServiceAccount beside the scaled object, to log in to HashiCorp Vault.
    VaultLogin {
        account: Text,
    },
    /// A vault's secret, or a setting of `oauth2`: there, but not for rules to read.
    Opaque,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OAuth2 {
    #[serde(rename = "type")]
    pub grant: Option<Text>,
    pub client_id: Text,
    pub token_url: Text,
    client_secret: Option<Credential>,
    #[serde(deserialize_with = "has_items")]
    scopes: bool,
    #[serde(deserialize_with = "has_entries")]
    token_url_params: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServicePrincipal {
    pub tenant_id: Text,
    pub client_id: Text,
    pub cloud: Text,
    pub active_directory_endpoint: Text,
    client_secret: Option<Credential>,
    client_certificate: Option<Credential>,
    client_certificate_password: Option<Credential>,
}

impl ServicePrincipal {
    /// Whether it has a client secret, a certificate, and a password for that.
    pub fn has_credentials(&self) -> [bool; 3] {
        self.credentials()
            .map(|(_, credential)| credential.is_some())
    }

    fn credentials(&self) -> [(&'static str, &Option<Credential>); 3] {
        [
            (
                "spec.azureServicePrincipal.clientSecret.valueFrom.secretKeyRef",
                &self.client_secret,
            ),
            (
                "spec.azureServicePrincipal.clientCertificate.valueFrom.secretKeyRef",
                &self.client_certificate,
            ),
            (
                "spec.azureServicePrincipal.clientCertificatePassword.valueFrom.secretKeyRef",
                &self.client_certificate_password,
            ),
        ]
    }
}

fn has_items<'de, D: serde::Deserializer<'de>>(list: D) -> Result<bool, D::Error> {
    Vec::<IgnoredAny>::deserialize(list).map(|items| !items.is_empty())
}

fn has_entries<'de, D: serde::Deserializer<'de>>(map: D) -> Result<bool, D::Error> {
    Entries::<IgnoredAny>::deserialize(map).map(|entries| !entries.is_empty())
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pod_identity: Option<PodIdentity>,
    file_path: Text,
    env: Vec<Entry>,
    config_map_target_ref: Vec<Entry>,
    secret_target_ref: Vec<Entry>,
    hashi_corp_vault: Vault,
    azure_key_vault: Vault,
    gcp_secret_manager: Vault,
    aws_secret_manager: Vault,
    bound_service_account_token: Vec<Entry>,
    oauth2: Option<Box<OAuth2>>,
    azure_service_principal: Option<Box<ServicePrincipal>>,
}

fn secret(entry: &Entry) -> Origin {
    Origin::Secret {
        name: entry.name.clone(),
        key: entry.key.clone(),
    }
}

pub fn body(spec: Spec) -> Body {
    let (hashicorp, azure, gcp, aws) = (
        spec.hashi_corp_vault,
        spec.azure_key_vault,
        spec.gcp_secret_manager,
        spec.aws_secret_manager,
    );
    let vault_faults = vault::faults(&hashicorp, &azure, &gcp, &aws);
    let mut bindings = Vec::new();

    let mut list = |field, entries: &[Entry], origin: fn(&Entry) -> Origin| {
        bindings.extend(entries.iter().zip(0..).map(|(entry, index)| Binding {
            parameter: Some(entry.parameter.clone()),
            origin: origin(entry),
            field,
            index: Some(index),
        }));
    };
    list("spec.env", &spec.env, |e| Origin::Env {
        variable: e.name.clone(),
        container: e.container_name.clone(),
    });
    list(
        "spec.configMapTargetRef",
        &spec.config_map_target_ref,
        |e| Origin::ConfigMap {
            name: e.name.clone(),
            key: e.key.clone(),
        },
    );
    list("spec.secretTargetRef", &spec.secret_target_ref, secret);
    list("spec.hashiCorpVault.secrets", &hashicorp.secrets, |_| {
        Origin::Opaque
    });
    list("spec.azureKeyVault.secrets", &azure.secrets, |_| {
        Origin::Opaque
    });
    list("spec.gcpSecretManager.secrets", &gcp.secrets, |_| {
        Origin::Opaque
    });
    list("spec.awsSecretManager.secrets", &aws.secrets, |_| {
        Origin::Opaque
    });
    list(
        "spec.boundServiceAccountToken",
        &spec.bound_service_account_token,
        |e| Origin::Token {
            account: e.service_account_name.clone(),
        },
    );

    let mut single = |field, parameter: Option<&'static str>, origin| {
        bindings.push(Binding {
            parameter: parameter.map(Text::new_static),
            origin,
            field,
            index: None,
        });
    };
    for (field, vault, credential) in [
        (
            "spec.azureKeyVault.credentials.clientSecret.valueFrom.secretKeyRef",
            &azure,
            &azure.credentials.client_secret,
        ),
        (
            "spec.gcpSecretManager.credentials.clientSecret.valueFrom.secretKeyRef",
            &gcp,
            &gcp.credentials.client_secret,
        ),
        (
            "spec.awsSecretManager.credentials.accessKey.valueFrom.secretKeyRef",
            &aws,
            &aws.credentials.access_key,
        ),
        (
            "spec.awsSecretManager.credentials.accessSecretKey.valueFrom.secretKeyRef",
            &aws,
            &aws.credentials.access_secret_key,
        ),
    ] {
        if let Some(credential) = credential.as_ref().filter(|_| vault.uses_credentials()) {
            single(field, None, secret(&credential.value_from.secret_key_ref));
        }
    }
    if let Some(login) = &hashicorp.credential
        && let account = &login.service_account_name
        && hashicorp.authentication == "kubernetes"
        && hashicorp.uses_credentials()
        && !account.is_empty()
    {
        single(
            "spec.hashiCorpVault.credential",
            None,
            Origin::VaultLogin {
                account: account.clone(),
            },
        );
    }
    if let Some(oauth2) = &spec.oauth2 {
        let settings = [
            ("oauthTokenURI", true),
            ("clientID", true),
            ("scopes", oauth2.scopes),
            ("endpointParams", oauth2.token_url_params),
        ];
        for (parameter, _) in settings.into_iter().filter(|(_, given)| *given) {
            single("spec.oauth2", Some(parameter), Origin::Opaque);
        }
        // The operator writes an absent client secret back as one with an empty name.
        if let Some(credential) = &oauth2.client_secret
            && !credential.value_from.secret_key_ref.name.is_empty()
        {
            single(
                "spec.oauth2.clientSecret.valueFrom.secretKeyRef",
                Some("clientSecret"),
                secret(&credential.value_from.secret_key_ref),
            );
        }
    }

    if let Some(principal) = &spec.azure_service_principal {
        // KEDA passes it on under names of its own, which no other source can collide with.
        single(
            "spec.azureServicePrincipal",
            Some("azureServicePrincipal"),
            Origin::Opaque,
        );
        for (field, credential) in principal.credentials() {
            if let Some(credential) = credential {
                single(field, None, secret(&credential.value_from.secret_key_ref));
            }
        }
    }
    let vault_login = VaultLogin::of(&hashicorp).map(Box::new);
    let identities = [
        (TRIGGER_IDENTITY, spec.pod_identity),
        ("spec.azureKeyVault.podIdentity", azure.pod_identity),
        ("spec.gcpSecretManager.podIdentity", gcp.pod_identity),
        (SECRETS_MANAGER_IDENTITY, aws.pod_identity),
    ];
    Body::Authentication(Box::new(Authentication {
        bindings: bindings.into(),
        identities: identities
            .into_iter()
            .filter_map(|(field, identity)| Some((field, identity?)))
            .collect(),
        file_path: spec.file_path,
        oauth2: spec.oauth2,
        vault_faults,
        vault_login,
        service_principal: spec.azure_service_principal,
    }))
}
