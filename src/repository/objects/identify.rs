//! What a document's objects are, also where they say it wrongly.

use super::conform::from_version_1;
use crate::{
    engine::{
        finding::Finding,
        model::{FieldPath, Kind},
        rules::manifest::{INVALID_VALUE, MISSING_FIELD, REMOVED_API},
        wording::{nearest, quoted},
    },
    yaml::{Content, Entry, Node, Span},
};

pub const API_VERSION: &str = "keda.sh/v1alpha1";

pub enum Identity {
    Keda(Kind),
    /// Of the API group that KEDA 1.x served.
    Version1(Kind),
    Other(Kind),
}

/// The document itself, or the items of a `List`, each with its path in the document.
pub fn objects(document: &Node) -> Vec<(FieldPath, Node)> {
    let kind = string(document, "kind").and_then(|kind| kind.strip_suffix("List"));
    let Some((kind, Content::List(items))) =
        kind.zip(document.get("items").map(|items| &items.content))
    else {
        return vec![(FieldPath::default(), document.clone())];
    };
    let items = items.iter().enumerate().flat_map(|(index, item)| {
        let below =
            move |path: FieldPath| FieldPath::of("items").index(index).join(path.segments());
        let item = typed(item, string(document, "apiVersion"), kind);
        objects(&item)
            .into_iter()
            .map(move |(path, node)| (below(path), node))
    });
    items.collect()
}

/// In a list of one kind, kubectl gives that kind to an item that says nothing of what it is.
fn typed(item: &Node, api_version: Option<&str>, kind: &str) -> Node {
    let is_untyped = !kind.is_empty()
        && string(item, "kind")
            .or(string(item, "apiVersion"))
            .is_none();
    let Some(api_version) = api_version.filter(|_| is_untyped && !item.entries().is_empty()) else {
        return item.clone();
    };
    let span = Span::new(0..0);
    let added = [("apiVersion", api_version), ("kind", kind)].map(|(key, value)| Entry {
        key: key.into(),
        key_span: span,
        value: Node {
            span,
            content: Content::String(value.into()),
        },
        merged: true,
    });
    let entries = item.entries().iter().cloned().chain(added);
    Node {
        span: item.span,
        content: Content::Map(entries.collect()),
    }
}

/// Whether text that may not parse has an object of one of KEDA's kinds.
pub fn has_keda_kind(text: &str) -> bool {
    let is_kind = |(at, _): (usize, &str)| {
        text.split_at(at)
            .0
            .trim_end_matches([' ', '\t', '"', '\'', ':', '=', '\u{a0}'])
            .ends_with("kind")
    };
    text.contains("keda.sh/v1")
        || Kind::KEDA
            .iter()
            .any(|kind| text.match_indices(kind.name()).any(is_kind))
}

/// `None` for what is not a Kubernetes object.
pub fn identify(node: &Node) -> Option<Identity> {
    let api_version = string(node, "apiVersion");
    let kind = string(node, "kind")
        .or_else(|| implied_kind(node).filter(|_| api_version == Some(API_VERSION)))?;
    let group = api_version
        .and_then(|text| text.split_once('/'))
        .map(|(group, _)| group);
    let keda = match (api_version, group) {
        (_, Some("keda.sh" | "keda.k8s.io")) => {
            keda_kind(kind).or_else(|| keda_kind(nearest(kind, Kind::KEDA.iter().map(Kind::name))?))
        }
        // Another project may have a kind of the same name, but only in a group of its own.
        (_, Some(group)) if group.contains('.') && !group.starts_with("keda.") => None,
        (Some(_), _) => keda_kind(kind),
        // A chart's values may say `kind: ScaledObject` too.
        (None, _) => {
            keda_kind(kind).filter(|_| node.get("metadata").and(node.get("spec")).is_some())
        }
    };
    Some(match keda {
        Some(kind) if group == Some("keda.k8s.io") => Identity::Version1(kind),
        Some(kind) => Identity::Keda(kind),
        None => Identity::Other(Kind::of(api_version?, kind)),
    })
}

/// The kind that an object of KEDA's API must be, where it does not say.
fn implied_kind(node: &Node) -> Option<&'static str> {
    let spec = node.get("spec")?;
    Some(match (spec.get("jobTargetRef"), spec.get("triggers")) {
        (Some(_), _) => "ScaledJob",
        (None, Some(_)) => "ScaledObject",
        (None, None) => "TriggerAuthentication",
    })
}

pub fn keda_kind(name: &str) -> Option<Kind> {
    Kind::KEDA.into_iter().find(|kind| kind.name() == name)
}

/// What is wrong with the `apiVersion` and `kind` of a KEDA object.
pub fn misnamed(node: &Node, kind: &Kind) -> impl Iterator<Item = Finding> {
    [("apiVersion", API_VERSION), ("kind", kind.name())]
        .into_iter()
        .filter_map(move |(field, expected)| {
            let (rule, message) = match string(node, field) {
                Some(written) if written == expected => return None,
                Some(written) => (
                    &INVALID_VALUE,
                    format!("KEDA serves no {field} {}", quoted(written)),
                ),
                None => (
                    &MISSING_FIELD,
                    format!("the required field `{field}` is missing"),
                ),
            };
            Some(rule.finding(
                FieldPath::of(field),
                message,
                format!("use `{field}: {expected}`"),
            ))
        })
}

/// The way from an object of KEDA 1.x to one of 2.x.
pub fn migration(node: &Node, kind: &Kind) -> Vec<Finding> {
    let spec = node.get("spec");
    let mut help = format!("use `apiVersion: {API_VERSION}`");
    if spec.is_some_and(|spec| spec.get("jobTargetRef").is_some()) {
        help += " and `kind: ScaledJob`";
    }
    if !kind.is_authentication() {
        help +=
            ", add `FromEnv` to each trigger parameter that names an env variable, and check again";
    }
    let message = "the API group keda.k8s.io is from KEDA 1.x, and KEDA 2 does not serve it";
    let mut findings = vec![REMOVED_API.finding(FieldPath::of("apiVersion"), message, help)];
    for (parent, map) in [
        ("spec", spec),
        (
            "spec.scaleTargetRef",
            spec.and_then(|spec| spec.get("scaleTargetRef")),
        ),
    ] {
        let paths = map
            .into_iter()
            .flat_map(Node::stored_entries)
            .map(|entry| FieldPath::of(parent).key(entry.key.clone()));
        findings.extend(paths.filter_map(|path| Some(from_version_1(&path)?.0)));
    }
    findings
}

fn string<'a>(node: &'a Node, key: &str) -> Option<&'a str> {
    node.get(key)?.as_str()
}
