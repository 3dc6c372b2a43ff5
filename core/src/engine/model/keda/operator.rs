//! The settings of KEDA's operator, from its Deployment.

use serde::{Deserialize, de::DeserializeOwned};

use crate::engine::{
    model::{
        KnownMetadata, MetadataKey, Selector, Text,
        kubernetes::{metadata::Metadata, pod::ContainerSpec},
    },
    version::FullVersion,
};

/// The chart refuses a longer list of audiences.
const LONGEST_SETTING: usize = 64 << 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Operator {
    pub version: Option<FullVersion>,
    /// The image's tag is a plain version. A vendor's build may have fixes of later ones.
    pub is_upstream_build: bool,
    pub watch_namespaces: Setting,
    /// The ScaledObjects, ScaledJobs and HPAs that it sees. All, if that cannot be told.
    pub watch_labels: Selector,
    /// The same for authentications.
    pub watch_authentication_labels: Selector,
    pub restrict_secret_access: Setting,
    pub cluster_object_namespace: Setting,
    /// The pods ask for Azure's identity variables, or set them themselves.
    pub wants_azure_identity: bool,
    /// `VAULT_TOKEN` is set, or may be.
    pub may_have_vault_token: bool,
    /// `None` if that cannot be told.
    pub tokens: Option<Tokens>,
    /// The only addresses of Vault that it calls, if it is known to have such a list.
    pub vault_addresses: Option<Box<[Text]>>,
}

/// One of the operator's env variables. Unset is the empty text.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Is(Text),
    /// It may come from a Secret or ConfigMap.
    Unknown,
}

/// Which ServiceAccount tokens the operator sends to other servers, from KEDA 2.21 on.
#[derive(Clone, Debug, PartialEq)]
pub enum Tokens {
    /// Any, as earlier releases do.
    Legacy,
    For(Vec<Audience>),
}

/// Approves token files with this audience. With a ServiceAccount, KEDA also mints that one's tokens.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Audience {
    pub audience: Text,
    pub namespace: Text,
    pub service_account_name: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OutboundFilter {
    hashi_corp_vault: Endpoints,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Endpoints {
    mode: Text,
    allowed_endpoints: Box<[Text]>,
}

impl Operator {
    /// KEDA's chart lets the operator be renamed, but not its command.
    pub fn of(
        metadata: &Metadata,
        pod_labels: &KnownMetadata,
        containers: &[ContainerSpec],
    ) -> Option<Self> {
        const NAME: &str = "keda-operator";
        let runs_keda = |container: &&ContainerSpec| {
            container
                .command
                .first()
                .is_some_and(|program| program.0 == "/keda")
        };
        let is_named = metadata.name == NAME || metadata.label(MetadataKey::AppName) == Some(NAME);
        let by_name = containers
            .iter()
            .find(|container| container.name == NAME)
            .or(containers.first());
        let container = containers
            .iter()
            .find(runs_keda)
            .or(by_name.filter(|_| is_named))?;

        let image = container.image.split('@').next().unwrap_or_default();
        let tag = image
            .rsplit('/')
            .next()
            .and_then(|name| name.split_once(':'))
            .map(|(_, tag)| tag);
        // The chart keeps its own version in the label when the tag is overridden.
        let versions = [
            tag,
            metadata.label(MetadataKey::AppVersion),
            pod_labels.get(MetadataKey::AppVersion),
        ];
        let version: Option<FullVersion> = versions
            .into_iter()
            .flatten()
            .find_map(|text| text.parse().ok());
        let selector = |name| Setting::of(container, name).selector().unwrap_or_default();
        let filter = Setting::of(container, "KEDA_OUTBOUND_FILTER").yaml::<OutboundFilter>();
        let vault = filter
            .map(|filter| filter.hashi_corp_vault)
            .filter(|vault| vault.mode == "enforce");
        Some(Self {
            version,
            is_upstream_build: tag
                .zip(version)
                .is_some_and(|(tag, version)| tag.trim_start_matches('v') == version.to_string()),
            watch_namespaces: Setting::of(container, "WATCH_NAMESPACE"),
            watch_labels: selector("WATCH_LABEL_SELECTOR"),
            watch_authentication_labels: selector("WATCH_LABEL_SELECTOR_FOR_TRIGGERAUTH"),
            restrict_secret_access: Setting::of(container, "KEDA_RESTRICT_SECRET_ACCESS"),
            cluster_object_namespace: Setting::of(container, "KEDA_CLUSTER_OBJECT_NAMESPACE"),
            wants_azure_identity: pod_labels.get(MetadataKey::AzureIdentity) == Some("true")
                || container.has_azure_identity(),
            may_have_vault_token: Setting::of(container, "VAULT_TOKEN")
                != Setting::Is(Text::default()),
            tokens: tokens(container),
            vault_addresses: vault.map(|vault| vault.allowed_endpoints),
        })
    }
}

fn tokens(container: &ContainerSpec) -> Option<Tokens> {
    let words = container.command.iter().chain(&container.args);
    let words = Vec::from_iter(words.flat_map(|word| word.0.splitn(2, '=')));
    let mode = words
        .windows(2)
        .rfind(|pair| pair[0] == "--service-account-token-mode");
    match mode.map_or("", |pair| pair[1]) {
        "legacy" => Some(Tokens::Legacy),
        "" | "enforce-audience" => Setting::of(container, "KEDA_SERVICE_ACCOUNT_TOKEN_AUDIENCES")
            .yaml()
            .map(Tokens::For),
        _ => None,
    }
}

impl Setting {
    fn of(container: &ContainerSpec, name: &str) -> Self {
        container.variable(name).map_or(Self::Unknown, Self::Is)
    }

    fn text(&self) -> Option<&str> {
        match self {
            // The chart has written an empty value as two quotes.
            Self::Is(text) if text == "\"\"" => Some(""),
            Self::Is(text) => Some(text.trim()).filter(|text| text.len() <= LONGEST_SETTING),
            Self::Unknown => None,
        }
    }

    fn selector(&self) -> Option<Selector> {
        Selector::parse(self.text()?)
    }

    fn yaml<T: DeserializeOwned + Default>(&self) -> Option<T> {
        match self.text()? {
            "" => Some(T::default()),
            text => serde_saphyr::from_str(text).ok(),
        }
    }
}
