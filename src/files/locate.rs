//! From the path of a field to its place in the text.

use crate::{
    engine::model::{FieldPath, Segment},
    yaml::{Node, Span},
};

/// What to point at for `path`: the field with its value, else the nearest thing around it that
/// is written in the object.
pub fn locate(object: &Node, path: &FieldPath) -> Span {
    let (mut node, mut found) = (object, opening(object));
    for segment in path.segments() {
        let step = match segment {
            Segment::Key(key) => node
                .entry(key)
                .map(|entry| (&entry.value, labelled(entry.key_span, &entry.value))),
            Segment::Index(index) => node.items().get(*index).map(|item| (item, opening(item))),
        };
        match step {
            // An alias may lead into another object of the same List.
            Some(step) if object.span.contains(step.1) => (node, found) = step,
            _ => break,
        }
    }
    found
}

fn labelled(key: Span, value: &Node) -> Span {
    Span::new(
        key.start()..if value.is_scalar() {
            value.span.end().max(key.end())
        } else {
            key.end()
        },
    )
}

fn opening(node: &Node) -> Span {
    let first = node
        .entries()
        .iter()
        .find(|entry| node.span.contains(entry.key_span));
    first.map_or(node.span, |entry| labelled(entry.key_span, &entry.value))
}

pub fn path_of(segments: &[Segment]) -> FieldPath {
    segments
        .iter()
        .fold(FieldPath::default(), |path, segment| match segment {
            Segment::Key(key) => path.key(key.clone()),
            Segment::Index(index) => path.index(*index),
        })
}

/// A path without its indexes, as in `spec.triggers[].type`.
pub fn shape_of_path(path: &FieldPath) -> String {
    let parts = path.segments().iter().flat_map(|segment| match segment {
        Segment::Key(key) => [".", key],
        Segment::Index(_) => ["[", "]"],
    });
    parts.skip(1).collect()
}
