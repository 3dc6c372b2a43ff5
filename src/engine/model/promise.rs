//! Objects whose controllers make a Secret later.

use serde::{Deserialize, de::IgnoredAny};

use super::{Body, Contents, Entries, Text, parse::Metadata};

/// A Secret that is on its way, in the namespace of the object that promises it.
#[derive(Clone, Debug, PartialEq)]
pub struct Promise {
    pub secret: Text,
    pub contents: Contents,
}

impl Promise {
    fn new(secret: Text, keys: impl IntoIterator<Item = Text>, open: bool) -> Self {
        Self {
            secret,
            contents: Contents {
                entries: keys.into_iter().map(|key| (key, None)).collect(),
                open,
            },
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ExternalSecret {
    target: ExternalTarget,
    data: Vec<ExternalKey>,
    data_from: Vec<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ExternalTarget {
    name: Text,
    creation_policy: Text,
    template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ExternalKey {
    secret_key: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Template {
    data: Entries<IgnoredAny>,
    template_from: Vec<IgnoredAny>,
    merge_policy: Text,
}

pub(super) fn external_secret(metadata: &Metadata, spec: ExternalSecret) -> Body {
    let ExternalTarget {
        name,
        creation_policy,
        template,
    } = spec.target;
    if creation_policy == "None" {
        return Body::Promises(Box::default());
    }
    // A template's keys replace the fetched ones, unless it asks for both.
    let keeps_fetched = template.data.is_empty() || template.merge_policy == "Merge";
    let fetched = spec
        .data
        .into_iter()
        .map(|entry| entry.secret_key)
        .filter(|_| keeps_fetched);
    let open = (keeps_fetched && !spec.data_from.is_empty())
        || !template.template_from.is_empty()
        || template.data.keys().any(|key| key.contains("{{"))
        || creation_policy == "Merge";
    let secret = if name.is_empty() {
        metadata.name.clone()
    } else {
        name
    };
    Body::Promises(Box::new([Promise::new(
        secret,
        fetched.chain(template.data.keys().cloned()),
        open,
    )]))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct SealedSecret {
    encrypted_data: Entries<IgnoredAny>,
    template: Template,
}

pub(super) fn sealed_secret(metadata: &Metadata, spec: SealedSecret) -> Body {
    let keys = spec
        .encrypted_data
        .keys()
        .chain(spec.template.data.keys())
        .cloned();
    // The old format seals the whole Secret, keys and all.
    Body::Promises(Box::new([Promise::new(
        metadata.name.clone(),
        keys,
        spec.encrypted_data.is_empty(),
    )]))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Certificate {
    secret_name: Text,
    keystores: Option<IgnoredAny>,
    additional_output_formats: Vec<IgnoredAny>,
}

pub(super) fn certificate(spec: Certificate) -> Body {
    let open = spec.keystores.is_some() || !spec.additional_output_formats.is_empty();
    let keys = ["tls.crt", "tls.key", "ca.crt"].map(Text::new_static);
    Body::Promises(Box::new([Promise::new(spec.secret_name, keys, open)]))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ProviderClass {
    secret_objects: Vec<SyncedSecret>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SyncedSecret {
    secret_name: Text,
    data: Vec<SyncedKey>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SyncedKey {
    key: Text,
}

pub(super) fn provider_class(spec: ProviderClass) -> Body {
    let promise = |secret: SyncedSecret| {
        Promise::new(
            secret.secret_name,
            secret.data.into_iter().map(|entry| entry.key),
            false,
        )
    };
    Body::Promises(spec.secret_objects.into_iter().map(promise).collect())
}
