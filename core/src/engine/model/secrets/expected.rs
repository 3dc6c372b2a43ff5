//! What an object says that its controller will make.

use serde::Deserialize;
use serde_json::Value;

use super::{contents::Contents, external_secret, place::Place};
use crate::engine::model::{Kind, KnownMetadata, Text};

/// Bounds the work on one object.
const MOST_SECRETS: usize = 256;

/// A Secret or ConfigMap that is on its way.
#[derive(Clone, Debug, PartialEq)]
pub struct ExpectedSecret {
    pub kind: Kind,
    /// Empty if it is encrypted, so that it may be any.
    pub name: Text,
    pub place: Place,
    pub contents: Contents,
    pub progress: Progress,
    /// It is not made, and only gets these keys once something else has made it.
    pub only_merges: bool,
}

impl ExpectedSecret {
    /// It has the keys that its original has.
    pub fn copy(kind: &Kind, name: &str, place: Place) -> Self {
        Self {
            kind: kind.clone(),
            name: name.into(),
            place,
            contents: Contents::expected([], true),
            progress: Progress::Pending,
            only_merges: false,
        }
    }

    /// No status says when it is written, so one that is there counts as whole.
    pub fn one_password(item_name: &str) -> Self {
        // The operator makes a valid name of it.
        let name = item_name.to_lowercase();
        let words = name.split(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c));
        let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        Self {
            progress: Progress::Synced,
            ..Self::copy(&Kind::Secret, name.trim_matches(['-', '.']), Place::Beside)
        }
    }
}

/// What the producer's status says of its present spec.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    Pending,
    Synced,
    /// With the condition's reason.
    NotReady(Text),
}

/// One line of the table of producers. A field is a dotted path, in which `*` is each item of a list
/// or map; `{field}` in a text stands for its value.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Product {
    /// The first of these whose fields are all set.
    name: Vec<Text>,
    #[serde(default)]
    kind: Made,
    /// A field that says the kind.
    kind_at: Option<Text>,
    /// There is one for each value here, and the other fields start from that value.
    each: Option<Text>,
    /// Fields with a namespace's name, or a selector of namespaces.
    #[serde(default)]
    namespaces: Vec<Text>,
    #[serde(default)]
    keys: Vec<Text>,
    /// Maps whose keys it gets.
    #[serde(default)]
    keys_of: Vec<Text>,
    #[serde(default)]
    more_keys_if: Vec<Text>,
    /// The annotations that it gets, which may have it copied to other namespaces.
    annotations_at: Option<Text>,
    external_secret_spec: Option<Text>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
enum Made {
    #[default]
    Secret,
    ConfigMap,
}

impl Made {
    fn kind(self) -> Kind {
        match self {
            Self::Secret => Kind::Secret,
            Self::ConfigMap => Kind::ConfigMap,
        }
    }
}

impl Product {
    pub fn may_be(&self, kind: &Kind) -> bool {
        self.kind_at.is_some() || self.kind.kind() == *kind
    }

    pub fn may_be_elsewhere(&self) -> bool {
        !self.namespaces.is_empty() || self.annotations_at.is_some()
    }

    pub fn expected_secrets(&self, manifest: &Value) -> Vec<ExpectedSecret> {
        let items = self
            .each
            .as_ref()
            .map_or(vec![manifest], |each| values(manifest, each));
        let expected_secrets = items.into_iter().flat_map(|item| {
            let secret = self.secret(manifest, item);
            let places = self.places(item).into_iter();
            places.filter_map(move |place| {
                Some(ExpectedSecret {
                    place,
                    ..secret.clone()?
                })
            })
        });
        expected_secrets.take(MOST_SECRETS).collect()
    }

    fn secret(&self, manifest: &Value, item: &Value) -> Option<ExpectedSecret> {
        let name = self.name.iter().find_map(|text| filled(text, item).pop())?;
        // A kind that is stated, and is neither of the two, is nothing that KEDA reads.
        let kind = match self
            .kind_at
            .as_ref()
            .and_then(|field| values(item, field).pop())
        {
            Some(stated) => Made::deserialize(stated).ok()?,
            None => self.kind,
        };
        let (contents, only_merges) = match &self.external_secret_spec {
            Some(field) => external_secret::contents(values(item, field).pop()?)?,
            None => (self.contents(item), false),
        };
        Some(ExpectedSecret {
            kind: kind.kind(),
            name: if name.starts_with("ENC[") {
                Text::default()
            } else {
                name
            },
            place: Place::Beside,
            contents,
            progress: progress(manifest),
            only_merges,
        })
    }

    fn places(&self, item: &Value) -> Vec<Place> {
        let stated = self.namespaces.iter().flat_map(|field| values(item, field));
        let place = |value: &Value| match value.as_str() {
            Some(name) => Place::Namespace(name.into()),
            None => Place::Selected(Deserialize::deserialize(value).unwrap_or_default()),
        };
        let mut places: Vec<_> = stated.map(place).collect();
        if places.is_empty() {
            places.push(Place::Beside);
        }
        let annotations = self
            .annotations_at
            .iter()
            .flat_map(|field| values(item, field));
        places.extend(
            annotations
                .flat_map(KnownMetadata::deserialize)
                .flat_map(|known_metadata| Place::of_copies(&known_metadata)),
        );
        places
    }

    fn contents(&self, item: &Value) -> Contents {
        let maps = self.keys_of.iter().flat_map(|field| values(item, field));
        let of_maps = maps
            .filter_map(Value::as_object)
            .flat_map(|map| map.keys().map(Text::from));
        let keys: Vec<_> = self
            .keys
            .iter()
            .flat_map(|text| filled(text, item))
            .chain(of_maps)
            .collect();
        let open = keys.is_empty()
            || self
                .more_keys_if
                .iter()
                .any(|field| !values(item, field).is_empty());
        Contents::expected(keys, open)
    }
}

/// The values at a field that are set.
fn values<'a>(root: &'a Value, field: &str) -> Vec<&'a Value> {
    let mut values = vec![root];
    for segment in field.split('.') {
        let step = |value: &'a Value| match (segment, value) {
            ("*", Value::Array(items)) => items.iter().collect(),
            ("*", Value::Object(map)) => map.values().collect(),
            _ => Vec::from_iter(value.get(segment)),
        };
        values = values.into_iter().flat_map(step).collect();
    }
    values.retain(|value| !value.is_null() && **value != "");
    values
}

/// The text, once for each value of its `{field}`.
fn filled(text: &str, root: &Value) -> Vec<Text> {
    let Some((start, (field, end))) = text
        .split_once('{')
        .and_then(|(start, rest)| Some((start, rest.split_once('}')?)))
    else {
        return vec![text.into()];
    };
    let Some(end) = filled(end, root).pop() else {
        return Vec::new();
    };
    let values = values(root, field).into_iter().filter_map(Value::as_str);
    values
        .map(|value| smol_str::format_smolstr!("{start}{value}{end}"))
        .collect()
}

/// A status that may be about an earlier spec says nothing: the same deploy may have changed it.
fn progress(manifest: &Value) -> Progress {
    let status = &manifest["status"];
    let conditions = values(status, "conditions.*");
    let named = |name| {
        conditions
            .iter()
            .find(|condition| condition["type"] == name)
    };
    let Some(condition) = ["Ready", "SecretSynced", "Synced"]
        .into_iter()
        .find_map(named)
    else {
        return Progress::Pending;
    };
    let stated = [
        &condition["observedGeneration"],
        &status["observedGeneration"],
        &status["lastGeneration"],
    ];
    // External Secrets writes the generation, a dash and a hash.
    let synced = || {
        status["syncedResourceVersion"]
            .as_str()?
            .split('-')
            .next()?
            .parse()
            .ok()
    };
    let observed = stated.into_iter().find_map(Value::as_u64).or_else(synced);
    let is_current =
        observed.unwrap_or(1) >= manifest["metadata"]["generation"].as_u64().unwrap_or(1);
    match condition["status"].as_str() {
        Some("True") if is_current => Progress::Synced,
        Some("False") => {
            Progress::NotReady(condition["reason"].as_str().unwrap_or_default().into())
        }
        _ => Progress::Pending,
    }
}
