//! Lenient, compact forms of JSON's strings and maps.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use smol_str::ToSmolStr;

use super::Text;

/// A string, or a number or boolean that a file left unquoted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scalar(pub Text);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor).map(Self)
    }
}

struct ScalarVisitor;

impl Visitor<'_> for ScalarVisitor {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E>(self, text: &str) -> Result<Text, E> {
        Ok(text.into())
    }

    fn visit_bool<E>(self, value: bool) -> Result<Text, E> {
        Ok(value.to_smolstr())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Text, E> {
        Ok(value.to_smolstr())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Text, E> {
        Ok(value.to_smolstr())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Text, E> {
        Ok(value.to_smolstr())
    }

    fn visit_unit<E>(self) -> Result<Text, E> {
        Ok(Text::default())
    }
}

/// A map of strings, some of which a file may have left unquoted.
pub(super) fn texts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Entries<Text>, D::Error> {
    let sorted = Entries::<Scalar>::deserialize(deserializer)?;
    Ok(Entries(sorted.map(|scalar| scalar.0).collect()))
}

/// A small map, sorted by key, in one allocation.
#[derive(Clone, Debug, PartialEq)]
pub struct Entries<V>(Box<[(Text, V)]>);

impl<V> Entries<V> {
    /// Apart from `from_iter`, so that the sort is not compiled again for each iterator.
    fn sorted(mut entries: Vec<(Text, V)>) -> Self {
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|a, b| a.0 == b.0);
        Self(entries.into())
    }

    pub fn get(&self, key: &str) -> Option<&V> {
        // Most have a handful of keys, and equality mostly ends at comparing lengths.
        if self.0.len() <= 16 {
            return self
                .iter()
                .find(|(candidate, _)| *candidate == key)
                .map(|(_, value)| value);
        }
        let position = self
            .0
            .binary_search_by(|(candidate, _)| candidate.as_str().cmp(key))
            .ok()?;
        self.0.get(position).map(|(_, value)| value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Text, &V)> {
        self.0.iter().map(|(key, value)| (key, value))
    }

    pub fn keys(&self) -> impl Iterator<Item = &Text> {
        self.0.iter().map(|(key, _)| key)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn map<U>(self, convert: impl Fn(V) -> U) -> impl Iterator<Item = (Text, U)> {
        self.0
            .into_iter()
            .map(move |(key, value)| (key, convert(value)))
    }
}

impl<V> Default for Entries<V> {
    fn default() -> Self {
        Self(Box::default())
    }
}

/// Of two entries with one key, the first stays.
impl<V> FromIterator<(Text, V)> for Entries<V> {
    fn from_iter<I: IntoIterator<Item = (Text, V)>>(entries: I) -> Self {
        Self::sorted(Vec::from_iter(entries))
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Entries<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntriesVisitor(PhantomData))
    }
}

struct EntriesVisitor<V>(PhantomData<V>);

impl<'de, V: Deserialize<'de>> Visitor<'de> for EntriesVisitor<V> {
    type Value = Entries<V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Entries::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
