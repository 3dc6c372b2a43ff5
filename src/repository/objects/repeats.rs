//! Keys that are written twice in one map.

use super::{identify::keda_kind, origin::Origin};
use crate::{
    engine::{
        finding::Finding,
        model::{FieldPath, Segment},
        rules::manifest::DUPLICATE_KEY,
        wording::quoted,
    },
    yaml::{Node, TextFile},
};

pub fn repeats(object: &Origin) -> Vec<Finding> {
    let mut found = Vec::new();
    visit(&object.node, &object.file, &mut Vec::new(), &mut found);
    found
}

fn visit(node: &Node, file: &TextFile, path: &mut Vec<Segment>, found: &mut Vec<Finding>) {
    // What an alias or a merge brings in is looked at where it is written.
    let mut entries = Vec::from_iter(node.entries());
    entries.retain(|entry| !entry.merged && node.span.contains(entry.key_span));
    entries.sort_by_key(|entry| &entry.key);
    for same_key in entries.chunk_by(|a, b| a.key == b.key) {
        let Some((last, earlier)) = same_key.split_last() else {
            continue;
        };
        path.push(Segment::Key(last.key.clone()));
        if let Some(first) = earlier.first() {
            let value = last.value.to_value();
            let is_harmless = earlier
                .iter()
                .all(|entry| entry.value.is_null() || entry.value.to_value() == value);
            let (key, line) = (
                quoted(&last.key),
                file.position(first.key_span.start()).line,
            );
            let message = format!("{key} is also written on line {line}, and only this one counts");
            let here = FieldPath::default().join(path);
            let finding = DUPLICATE_KEY.finding(here, message, "remove one, or join the two");
            found.push(finding.warning_if(is_harmless));
        }
        visit(&last.value, file, path, found);
        path.pop();
    }
    for (index, item) in node.items().iter().enumerate() {
        if node.span.contains(item.span) {
            path.push(Segment::Index(index));
            visit(item, file, path, found);
            path.pop();
        }
    }
}

/// Two objects with no `---` between them are one map with repeated keys, and the first is lost.
pub fn run_together(root: &Node) -> Option<(Finding, usize)> {
    let written = |key| {
        root.entries()
            .iter()
            .filter(move |entry| entry.key == key && !entry.merged)
    };
    let second = written("kind")
        .nth(1)
        .filter(|_| written("metadata").nth(1).is_some())?;
    written("kind").find_map(|entry| keda_kind(entry.value.as_str()?))?;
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
