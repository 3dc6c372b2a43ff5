//! One document's objects. It depends on no other, so many can be read at once.

use super::{
    identify::{self, Identity},
    repeats::repeats,
    schema::{self, Release},
};
use crate::{
    engine::{
        finding::Finding,
        model::{FieldPath, Key, Object},
        rules::manifest::DUPLICATE_KEY,
    },
    yaml::{self, Node, Span},
};

pub enum Document {
    Objects(Vec<Item>),
    /// With the offset of the second object.
    RunTogether(Box<Finding>, usize),
    Malformed(yaml::Error),
}

pub struct Item {
    /// Its position among the objects of the document.
    pub ordinal: usize,
    pub identity: Identity,
    /// Only its key, if rules cannot read it.
    pub object: Result<Object, Key>,
    pub is_clean: bool,
}

impl Document {
    pub fn read(text: &str, span: Span, release: Release, namespace: &str) -> Self {
        let root = match yaml::parse(text, span) {
            Ok(root) => root,
            Err(error) => return Self::Malformed(error),
        };
        if let Some((finding, offset)) = run_together(&root) {
            return Self::RunTogether(Box::new(finding), offset);
        }
        let item = |(ordinal, node)| {
            let identity = identify::identify(node)?;
            let (object, is_clean) = match &identity {
                Identity::Keda(kind) => {
                    let conformed = schema::conform(kind, node, text, release);
                    let is_clean = conformed.findings.is_empty()
                        && identify::misnamed(node, kind).next().is_none()
                        && repeats(node).is_empty();
                    (
                        Object::parse(kind, &conformed.value, namespace).ok(),
                        is_clean,
                    )
                }
                Identity::Other(kind) => {
                    (Object::parse(kind, &node.to_value(), namespace).ok(), true)
                }
                Identity::Version1(_) => (None, false),
            };
            let object = object.ok_or_else(|| key(node, &identity, namespace));
            Some(Item {
                ordinal,
                identity,
                object,
                is_clean,
            })
        };
        Self::Objects(
            identify::objects(&root)
                .into_iter()
                .enumerate()
                .filter_map(item)
                .collect(),
        )
    }
}

fn key(node: &Node, identity: &Identity, default_namespace: &str) -> Key {
    let (Identity::Keda(kind) | Identity::Version1(kind) | Identity::Other(kind)) = identity;
    let metadata = |field| node.get("metadata")?.get(field)?.as_str();
    Key::new(
        kind.clone(),
        metadata("namespace").unwrap_or(default_namespace),
        metadata("name").unwrap_or_default(),
    )
}

/// Two objects with no `---` between them are one map with repeated keys, and the first is lost.
fn run_together(root: &Node) -> Option<(Finding, usize)> {
    let written = |key| {
        root.entries()
            .iter()
            .filter(move |entry| entry.key == key && !entry.merged)
    };
    let second = written("kind")
        .nth(1)
        .filter(|_| written("metadata").nth(1).is_some())?;
    written("kind").find_map(|entry| identify::keda_kind(entry.value.as_str()?))?;
    let start = written("apiVersion")
        .nth(1)
        .map_or(second.key_span, |entry| entry.key_span.min(second.key_span));
    let message = "a second object starts here, and its fields replace those of the first";
    Some((
        DUPLICATE_KEY.finding(
            FieldPath::of("kind"),
            message,
            "put a line with only `---` above it",
        ),
        start.start(),
    ))
}
