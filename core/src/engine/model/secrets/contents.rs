//! What is kept of a Secret or ConfigMap: its keys, and a digest of each value.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Deserializer, de::IgnoredAny};
use zeroize::Zeroizing;

use crate::engine::{
    catalog::Digest,
    model::{
        Body, Entries, Kind, KnownMetadata, MetadataKey, Text, kubernetes::metadata::Metadata,
        values::Scalar,
    },
};

/// Past this many, any key may come.
const MOST_PROMISED_KEYS: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    /// `None` for a value that cannot be known yet: encrypted, or still to be made.
    pub entries: Entries<Option<Digest>>,
    /// More keys may come.
    pub open: bool,
}

impl Contents {
    /// Keys whose values are still to be made.
    pub fn expected(keys: impl IntoIterator<Item = Text>, open: bool) -> Self {
        let mut keys = keys.into_iter().map(|key| (key, None));
        Self {
            entries: keys.by_ref().take(MOST_PROMISED_KEYS).collect(),
            open: open || keys.next().is_some(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Holder {
    metadata: Metadata,
    data: Entries<Scalar>,
    string_data: Entries<Scalar>,
    sops: Option<IgnoredAny>,
}

pub fn read<'de, D: Deserializer<'de>>(kind: &Kind, json: D) -> Result<(Metadata, Body), D::Error> {
    let Holder {
        metadata,
        data,
        string_data,
        sops,
    } = Holder::deserialize(json)?;
    let digest = |value: Scalar, encoded: bool| match value.0.as_str() {
        text if sops.is_some() && text.starts_with("ENC[") => None,
        // Kubernetes skips line breaks in base64. Anything else is a placeholder for some tool.
        text if encoded => {
            let compact = Zeroizing::new(text.replace(['\r', '\n'], ""));
            STANDARD
                .decode(&*compact)
                .ok()
                .map(|bytes| Digest::of(&Zeroizing::new(bytes)))
        }
        text => Some(Digest::of(text.as_bytes())),
    };
    let plain = string_data.map(|value| digest(value, false));
    let entries = plain
        .chain(data.map(|value| digest(value, *kind == Kind::Secret)))
        .collect();
    let is_filled_later = |known| known == MetadataKey::FilledLater;
    let open = KnownMetadata::of(
        &metadata.labels,
        metadata.annotations.clone(),
        is_filled_later,
    )
    .has(MetadataKey::FilledLater);
    Ok((
        metadata,
        Body::Contents(Box::new(Contents { entries, open })),
    ))
}
