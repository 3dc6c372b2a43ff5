//! Reads the specs of Flux and Argo CD into types.

use std::{collections::BTreeMap, ops::Deref};

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{DeserializeOwned, Error},
};
use serde_json::{Map, Value};

use super::{
    Plan,
    inputs::Source,
    unchecked::{Affects, Cause},
};
use crate::engine::wording::quoted;

/// The fields that a type has no name for.
pub type Rest = Map<String, Value>;
pub type Labels = BTreeMap<String, Scalar>;

/// A string, which YAML may have taken for a number. Empty is unset.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Scalar(pub String);

impl Scalar {
    pub fn or<'a>(&'a self, default: &'a str) -> &'a str {
        if self.is_empty() { default } else { self }
    }
}

impl Deref for Scalar {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::Array(_) | Value::Object(_) => Err(D::Error::custom("not a string")),
            value => Ok(Self(plain(&value))),
        }
    }
}

/// A string as it is, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// An error names the field, and not its value.
pub fn parse<T: DeserializeOwned>(mut value: Value) -> Result<T, String> {
    drop_nulls(&mut value);
    let value = if value.is_null() {
        Map::new().into()
    } else {
        value
    };
    serde_path_to_error::deserialize(value).map_err(|error| {
        format!(
            "its field {} has the wrong type",
            quoted(&error.path().to_string())
        )
    })
}

/// In Helm's values and in patches, a null removes something.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => {
            items.retain(|item| !item.is_null());
            items.iter_mut().for_each(drop_nulls);
        }
        Value::Object(entries) => entries.retain(|key, value| {
            if ![
                "values",
                "valuesObject",
                "valuesInline",
                "patchesStrategicMerge",
            ]
            .contains(&&**key)
            {
                drop_nulls(value);
            }
            !value.is_null()
        }),
        _ => {}
    }
}

/// Whether a value says no more than its absence would.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Object(entries) => entries.values().all(is_blank),
        _ => matches!(&*plain(value), "" | "false" | "[]"),
    }
}

impl Plan {
    /// Any field that is not `harmless` may change what comes out.
    pub(super) fn note_unread(&mut self, at: &Source, rest: &Rest, harmless: &[&str]) {
        for (name, _) in rest
            .iter()
            .filter(|(name, value)| !harmless.contains(&name.as_str()) && !is_blank(value))
        {
            let reason = format!("scaleguard does not know the field {}", quoted(name));
            self.note(
                &at.at(|path| path.key(name.as_str())),
                Cause::Unknown,
                Affects::AnyField,
                reason,
            );
        }
    }
}
