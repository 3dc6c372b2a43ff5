//! What to say about a field that does not fit, and what its author probably meant.

use serde_json::Value;

use crate::{
    engine::{
        crd::{Fields, Limit, Shape, shape_of},
        finding::{Edit, Finding},
        model::{FieldPath, Kind, Segment},
        rules::manifest::{INVALID_VALUE, REMOVED_API, UNKNOWN_FIELD, WRONG_TYPE},
        wording::{listed, nearest, quoted},
    },
    yaml::{Content, Entry, Node},
};

/// The finding for a key that is none of `fields`, and the field that it stands for, if any.
pub fn unknown(
    kind: &Kind,
    path: FieldPath,
    key: &str,
    fields: &'static Fields,
    is_written: impl Fn(&str) -> bool,
) -> (Finding, Option<&'static str>) {
    if let Some((finding, name)) = from_version_1(&path) {
        let name = name.filter(|name| !is_written(name));
        // Without its name the object was never applied, so there is no scaling to change.
        let to = FieldPath::of("spec.scaleTargetRef.name");
        let edit = (name == Some("name")).then_some(Edit::Move { from: path, to });
        return (finding.with_edits(edit), name);
    }
    let mut names = Vec::from_iter(fields.keys().map(String::as_str));
    names.sort_by_key(|name| fields.get(*name).map(|field| !field.required));
    let meant = nearest(key, names.clone()).filter(|name| !is_written(name));
    let help = match (well_known(&path), meant, elsewhere(kind, key)) {
        (Some(help), ..) => help.to_owned(),
        (_, Some(name), _) => format!("did you mean `{name}`?"),
        (.., Some(home)) => format!("it belongs at `{home}`; check its indentation"),
        _ if path.trigger().is_some() && path.segments().len() == 4 => {
            "if it is a parameter of the scaler, indent it under `metadata`".to_owned()
        }
        _ => format!("remove it; the fields here are {}", listed(names, "and")),
    };
    let message = format!(
        "unknown field {}, which the API server refuses or drops",
        quoted(key)
    );
    (UNKNOWN_FIELD.finding(path, message, help), meant)
}

/// A field that only KEDA 1.x had, and the one beside it that took its place.
pub fn from_version_1(path: &FieldPath) -> Option<(Finding, Option<&'static str>)> {
    let (help, successor) = match without_indexes(path).as_str() {
        "spec.scaleTargetRef.deploymentName" => ("rename it to `name`", Some("name")),
        "spec.scaleTargetRef.containerName" => (
            "rename it to `envSourceContainerName`",
            Some("envSourceContainerName"),
        ),
        "spec.scaleType" => (
            "remove it: a ScaledObject scales a workload, and a ScaledJob runs jobs",
            None,
        ),
        _ => return None,
    };
    let message = format!("{} is from KEDA 1.x, and was removed in 2.0", name(path));
    Some((REMOVED_API.finding(path.clone(), message, help), successor))
}

fn well_known(path: &FieldPath) -> Option<&'static str> {
    Some(match without_indexes(path).as_str() {
        "spec.triggers[].authenticationRef.namespace" => {
            "remove it: KEDA looks only in the object's own namespace. To share credentials, use a ClusterTriggerAuthentication"
        }
        "spec.secretTargetRef[].namespace" | "spec.configMapTargetRef[].namespace" => {
            "remove it: a TriggerAuthentication reads from its own namespace, and a ClusterTriggerAuthentication from KEDA's"
        }
        "spec.scaleTargetRef.namespace" => {
            "remove it: a ScaledObject must be in its target's namespace"
        }
        "spec.triggers[].fallback" => "use `spec.fallback` of a ScaledObject",
        "spec.jobTargetRef" => "to run jobs, use `kind: ScaledJob`",
        "spec.scaleTargetRef" => "to scale a workload, use `kind: ScaledObject`",
        "spec.minReplicas" => "did you mean `minReplicaCount`?",
        "spec.maxReplicas" => "did you mean `maxReplicaCount`?",
        _ => return None,
    })
}

/// The one place where the kind has a field of this name.
fn elsewhere(kind: &Kind, key: &str) -> Option<String> {
    let mut places = shape_of(kind).descendants("");
    places.retain(|(name, _)| *name == key);
    Some(places.pop().filter(|_| places.is_empty())?.1)
}

/// As in `spec.triggers[].type`.
fn without_indexes(path: &FieldPath) -> String {
    let parts = path.segments().iter().flat_map(|segment| match segment {
        Segment::Key(key) => [".", key],
        Segment::Index(_) => ["[", "]"],
    });
    parts.skip(1).collect()
}

pub fn invalid(path: FieldPath, name: &str, value: &Value, limit: &Limit) -> Finding {
    let (message, help) = match limit {
        Limit::OneOf(words) => {
            let word = value.as_str().unwrap_or_default();
            let words = words.iter().filter(|word| !word.is_empty());
            let help = match nearest(word, words.clone()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!(
                    "use {}",
                    listed(words.map(|word| format!("`{word}`")), "or")
                ),
            };
            (format!("`{name}` cannot be {}", quoted(word)), help)
        }
        Limit::AtLeast(least) => (
            format!("`{name}` cannot be {value}"),
            format!("use {least} or more"),
        ),
        Limit::NotEmpty => (format!("`{name}` is empty"), "fill it in".to_owned()),
    };
    INVALID_VALUE.finding(path, message, help)
}

/// The finding for a value of another type, and the value that was meant if that is plain.
pub fn mistyped(path: FieldPath, node: &Node, shape: &Shape) -> (Finding, Option<Node>) {
    let text = node.as_str().unwrap_or_default();
    let whole = text.parse().ok().filter(|whole| shape.holds(*whole));
    let (help, meant) = match (shape, &node.content) {
        (Shape::Int32 | Shape::Int64, _) if let Some(whole) = whole => {
            ("remove the quotes", Some(Content::Number(whole.into())))
        }
        (Shape::Int32 | Shape::Int64, _) => (
            "use a number up to 2147483647, with no unit or fraction",
            None,
        ),
        (Shape::Boolean, _) if let Ok(value) = text.parse() => {
            ("remove the quotes", Some(Content::Bool(value)))
        }
        (Shape::List(item), Content::Map(_) | Content::String(_))
            if matches!(**item, Shape::String) == node.is_scalar() =>
        {
            (
                "start each item with `- `",
                Some(Content::List([node.clone()].into())),
            )
        }
        (Shape::Object(fields), Content::String(_))
            if fields
                .iter()
                .all(|(name, field)| field.required == (name == "name"))
                && fields.contains_key("name") =>
        {
            let entry = Entry {
                key: "name".into(),
                key_span: node.span,
                value: node.clone(),
                merged: false,
            };
            (
                "put the name in a field `name` below it",
                Some(Content::Map([entry].into())),
            )
        }
        (Shape::Map(_) | Shape::Object(..), Content::List(_)) => {
            ("write its fields without `- `", None)
        }
        (_, Content::Null) => ("remove the empty item", None),
        (Shape::String, _) => ("write it as one string, in quotes", None),
        _ => (
            "check its indentation, and that each `:` is followed by a space",
            None,
        ),
    };
    let found = match node.content {
        Content::Number(_) if matches!(shape, Shape::Int32 | Shape::Int64) => {
            "too large or has a fraction"
        }
        _ => noun(node),
    };
    let message = format!(
        "{} must be {}, but it is {found}",
        name(&path),
        shape.noun()
    );
    (
        WRONG_TYPE.finding(path, message, help),
        meant.map(|content| Node {
            span: node.span,
            content,
        }),
    )
}

/// The end of a path, for a message.
pub fn name(path: &FieldPath) -> String {
    match path.segments() {
        [.., Segment::Key(key)] => quoted(key).to_string(),
        [.., Segment::Key(key), Segment::Index(_)] => format!("an item of {}", quoted(key)),
        _ => "the value".to_owned(),
    }
}

pub fn noun(node: &Node) -> &'static str {
    match node.content {
        Content::Null => "empty",
        Content::Bool(_) => "a boolean",
        Content::Number(_) => "a number",
        Content::String(_) => "a string",
        Content::List(_) => "a list",
        Content::Map(_) => "a map",
    }
}
