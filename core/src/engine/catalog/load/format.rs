//! The catalog's files as they are written.

use std::{collections::BTreeMap, fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, Visitor, value::MapAccessDeserializer},
};
use serde_json::Value;

use crate::engine::{
    catalog::{
        Measure, Name,
        syntax::{Parser, Type},
    },
    version::Version,
};

/// A scaler or a fragment.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct File {
    pub summary: Option<Str>,
    pub since: Option<Version>,
    pub deprecated: Option<Version>,
    pub removed: Option<Version>,
    pub instead: Option<Str>,
    pub exact: Option<Version>,
    pub parser: Option<Parser>,
    pub metric_types: Option<Vec<Str>>,
    pub before: BTreeMap<Version, Older>,
    pub open: bool,
    pub clouds: Vec<Str>,
    pub include: Vec<Short<Include>>,
    pub parameters: Entries<Parameter>,
    #[serde(rename = "let")]
    pub definitions: Entries<Str>,
    pub conditions: Entries<Condition>,
    pub metrics: Vec<Metric>,
    pub retired: Entries<Retired>,
    pub legacy: Entries<Str>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Older {
    pub parser: Option<Parser>,
    pub metric_types: Option<Vec<Str>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Include {
    pub fragment: Str,
    pub when: Option<Str>,
    pub since: Option<Version>,
    pub until: Option<Version>,
}

impl From<Str> for Include {
    fn from(fragment: Str) -> Self {
        Self {
            fragment,
            when: None,
            since: None,
            until: None,
        }
    }
}

/// A parameter, or under `before` the keys in which it differed.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Parameter {
    pub from: Setting<Vec<Str>>,
    pub aliases: Setting<Vec<Str>>,
    #[serde(rename = "type")]
    pub kind: Setting<Type>,
    pub parser: Setting<Parser>,
    pub list: Setting<Str>,
    pub values: Setting<Vec<Str>>,
    pub ignore_case: Setting<bool>,
    pub exclusive: Setting<Vec<Str>>,
    pub min: Setting<f64>,
    pub max: Setting<f64>,
    pub above: Setting<f64>,
    pub default: Setting<Str>,
    pub required: Setting<bool>,
    pub when: Setting<Str>,
    pub credential: Setting<bool>,
    pub address: Setting<bool>,
    pub http: Setting<bool>,
    pub target: Setting<bool>,
    pub since: Option<Version>,
    pub until: Option<Version>,
    pub before: BTreeMap<Version, Box<Parameter>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    pub when: Option<Str>,
    pub since: Option<Version>,
    pub until: Option<Version>,
    pub at: Short<Names>,
    pub require: Vec<Str>,
    pub because: Option<Str>,
    pub missing: Option<Str>,
    pub invalid: Option<Str>,
    pub conflict: Option<Str>,
    pub unusable: Option<Str>,
    pub advice: Option<Str>,
    pub changed: Option<Str>,
    #[serde(rename = "upgradedFrom")]
    pub upgraded_from: Option<Version>,
    #[serde(skip)]
    pub bug: Option<Str>,
    pub help: Option<Str>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Metric {
    pub when: Option<Str>,
    pub is: Option<Measure>,
    pub in_hand: Option<bool>,
    pub switch: Option<Str>,
    pub target: Short<Names>,
    pub default_target: Option<f64>,
    pub activation: Option<Str>,
    pub active_at_target: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Retired {
    pub deprecated: Option<Version>,
    pub removed: Option<Version>,
    #[serde(default)]
    pub refused: bool,
    pub refused_until: Option<Version>,
    pub instead: Str,
    pub rewrite: Option<Rewrite>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rewrite {
    pub to: Option<Str>,
    pub set: Entries<Str>,
    pub when: Option<Str>,
}

/// Text that lives as long as the catalog, which is loaded once.
#[derive(Clone, Copy)]
pub struct Str(pub Name);

impl<'de> Deserialize<'de> for Str {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match Value::deserialize(deserializer)? {
            Value::String(text) => text,
            // A default needs no quotes.
            scalar @ (Value::Number(_) | Value::Bool(_)) => scalar.to_string(),
            other => return Err(de::Error::custom(format_args!("{other} is not text"))),
        };
        Ok(Self(Box::leak(text.into_boxed_str())))
    }
}

pub fn names(list: &[Str]) -> Box<[Name]> {
    list.iter().map(|name| name.0).collect()
}

#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Names(pub Vec<Str>);

impl From<Str> for Names {
    fn from(name: Str) -> Self {
        Self(vec![name])
    }
}

/// A key that may be left out, to inherit it, or be `null`, to unset it.
#[derive(Default)]
pub enum Setting<T> {
    #[default]
    Inherited,
    Stated(Option<T>),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Setting<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Option::deserialize(deserializer).map(Self::Stated)
    }
}

/// A map in the order of its file.
pub struct Entries<T>(pub Vec<(Name, T)>);

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Str(key), value)) = map.next_entry()? {
            self.0.push((key, value));
        }
        Ok(self)
    }
}

/// A list or a map for which one name may stand.
#[derive(Default)]
pub struct Short<T>(pub T);

impl<'de, T: Deserialize<'de> + From<Str>> Deserialize<'de> for Short<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer
            .deserialize_any(ShortVisitor(PhantomData))
            .map(Self)
    }
}

struct ShortVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + From<Str>> Visitor<'de> for ShortVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name, or its long form")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<T, E> {
        Ok(Str(Box::leak(name.into())).into())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
        T::deserialize(de::value::SeqAccessDeserializer::new(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map))
    }
}
