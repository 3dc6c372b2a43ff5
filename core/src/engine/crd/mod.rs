//! The shape of KEDA's kinds, as its CRDs give it. The data is in `shapes.yaml`.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;
use serde_json::Value;

use super::{model::Kind, version::Version};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Shape {
    /// Whatever is written passes.
    #[default]
    Any,
    String,
    Boolean,
    Int32,
    Int64,
    /// A whole number, or a string such as `500m`.
    Quantity,
    List(Box<Shape>),
    /// Any keys.
    Map(Box<Shape>),
    Object(Fields),
}

pub type Fields = BTreeMap<String, Field>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Field {
    #[serde(rename = "is")]
    pub shape: Shape,
    pub required: bool,
    /// The first release whose CRD has the field, if its parent is older.
    pub since: Option<Version>,
    /// By the release that brought each.
    pub limits: BTreeMap<Version, Limit>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Limit {
    OneOf(Vec<String>),
    AtLeast(i64),
    NotEmpty,
}

/// The shape of a whole object. That of a kind which is not KEDA's is [`Shape::Any`].
pub fn shape_of(kind: &Kind) -> &'static Shape {
    static SHAPES: LazyLock<BTreeMap<String, Shape>> = LazyLock::new(|| {
        serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/shapes.json")))
            .expect("the built-in shapes are valid")
    });
    let shape = SHAPES.get(kind.name()).filter(|_| kind.is_keda());
    shape.unwrap_or(&Shape::Any)
}

impl Field {
    /// The limit that the CRD of this release sets.
    pub fn limit(&self, version: Version) -> Option<&Limit> {
        let (_, limit) = self.limits.range(..=version).next_back()?;
        Some(limit)
    }
}

impl Limit {
    pub fn allows(&self, value: &Value) -> bool {
        match self {
            Self::OneOf(words) => words.iter().any(|word| value == word),
            Self::AtLeast(least) => value.as_i64() >= Some(*least),
            Self::NotEmpty => value != "" && !value.as_array().is_some_and(Vec::is_empty),
        }
    }
}

impl Shape {
    /// Every described field below this one: its name, and a path such as `spec.triggers[].type`.
    pub fn descendants(&self, path: &str) -> Vec<(&str, String)> {
        let mut found = Vec::new();
        match self {
            Self::List(item) => return item.descendants(&format!("{path}[]")),
            Self::Object(fields) => {
                for (name, field) in fields {
                    if !matches!(field.shape, Self::Any) {
                        let path = format!("{path}.{name}").trim_start_matches('.').to_owned();
                        found.extend(field.shape.descendants(&path));
                        found.push((name, path));
                    }
                }
            }
            _ => {}
        }
        found
    }

    pub fn holds(&self, whole: i64) -> bool {
        !matches!(self, Self::Int32) || i32::try_from(whole).is_ok()
    }

    pub fn noun(&self) -> &'static str {
        match self {
            Self::Any => "a value",
            Self::String => "a string",
            Self::Boolean => "true or false",
            Self::Int32 | Self::Int64 => "a whole number",
            Self::Quantity => "a whole number or a string",
            Self::List(_) => "a list",
            Self::Map(_) | Self::Object(_) => "a map",
        }
    }
}
