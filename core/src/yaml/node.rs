//! A document as a tree that remembers where each part was written.

use std::{ops::Range, sync::Arc};

use serde_json::{Map, Number, Value};
use smol_str::SmolStr;

/// A range of bytes in a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(range: Range<usize>) -> Self {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self {
            start: narrow(range.start),
            end: narrow(range.end.max(range.start)),
        }
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn of(self, text: &str) -> &str {
        text.get(self.start()..self.end()).unwrap_or_default()
    }
}

/// A value. The span of an alias is the alias itself; its children lie at the anchor.
#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    Null,
    Bool(bool),
    Number(Number),
    String(SmolStr),
    List(Arc<[Node]>),
    /// Every entry in the order written, repeated keys included. The last of a key counts.
    Map(Arc<[Entry]>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: SmolStr,
    pub key_span: Span,
    pub value: Node,
    /// Brought in by `<<`, and so written in another map.
    pub merged: bool,
}

impl Node {
    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Null)
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.content {
            Content::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Node] {
        match &self.content {
            Content::List(items) => items,
            _ => &[],
        }
    }

    pub fn entries(&self) -> &[Entry] {
        match &self.content {
            Content::Map(entries) => entries,
            _ => &[],
        }
    }

    /// The entries that the API server would see, by key: the last of each, unless it is null.
    pub fn stored_entries(&self) -> Vec<&Entry> {
        let mut entries: Vec<_> = self.entries().iter().rev().collect();
        entries.sort_by_key(|entry| &entry.key);
        entries.dedup_by_key(|entry| &entry.key);
        entries.retain(|entry| !entry.value.is_null());
        entries
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self.content, Content::List(_) | Content::Map(_))
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().rfind(|entry| entry.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// With the entries that are null, which in Helm's values and in patches remove something.
    pub fn to_value_with_nulls(&self) -> Value {
        match &self.content {
            Content::Map(entries) => entries
                .iter()
                .map(|entry| (entry.key.as_str(), entry.value.to_value_with_nulls()))
                .collect(),
            Content::List(items) => items.iter().map(Self::to_value_with_nulls).collect(),
            _ => self.to_value(),
        }
    }

    /// What the API server would store: it drops map entries that are null.
    pub fn to_value(&self) -> Value {
        match &self.content {
            Content::Null => Value::Null,
            Content::Bool(value) => Value::Bool(*value),
            Content::Number(number) => Value::Number(number.clone()),
            Content::String(text) => Value::String(text.as_str().to_owned()),
            Content::List(items) => items.iter().map(Self::to_value).collect(),
            Content::Map(entries) => {
                let mut map = Map::new();
                for Entry { key, value, .. } in entries.iter() {
                    if value.is_null() {
                        map.remove(key.as_str());
                    } else {
                        map.insert(key.as_str().to_owned(), value.to_value());
                    }
                }
                Value::Object(map)
            }
        }
    }
}
