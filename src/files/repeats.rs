//! Keys that are written twice in one map.

use super::locate::path_of;
use crate::{
    engine::{
        finding::Finding,
        model::{FieldPath, Segment},
        rules::manifest::DUPLICATE_KEY,
        wording::quoted,
    },
    yaml::{Entry, Lines, Node, Span},
};

pub struct Repeat<'a> {
    path: FieldPath,
    first: &'a Entry,
    last: &'a Entry,
    is_harmless: bool,
}

impl Repeat<'_> {
    pub fn finding(self, lines: &mut Lines) -> Finding {
        let line = lines.position(self.first.key_span.start()).line;
        let message = format!(
            "{} is also written on line {line}, and only this one counts",
            quoted(&self.last.key)
        );
        DUPLICATE_KEY
            .finding(self.path, message, "remove one, or join the two")
            .warning_if(self.is_harmless)
    }
}

pub fn repeats(object: &Node) -> Vec<Repeat<'_>> {
    let mut found = Vec::new();
    visit(object, object.span, &mut Vec::new(), &mut found);
    found
}

fn visit<'a>(node: &'a Node, within: Span, path: &mut Vec<Segment>, found: &mut Vec<Repeat<'a>>) {
    // What an alias or a merge brings in is looked at where it is written.
    let mut entries: Vec<_> = node
        .entries()
        .iter()
        .filter(|entry| !entry.merged && within.contains(entry.key_span))
        .collect();
    entries.sort_by_key(|entry| &entry.key);
    for same_key in entries.chunk_by(|a, b| a.key == b.key) {
        let Some((&last, earlier)) = same_key.split_last() else {
            continue;
        };
        path.push(Segment::Key(last.key.clone()));
        if let Some(&first) = earlier.first() {
            let value = last.value.to_value();
            let is_harmless = earlier.iter().all(|entry| entry.value.to_value() == value);
            found.push(Repeat {
                path: path_of(path),
                first,
                last,
                is_harmless,
            });
        }
        visit(&last.value, last.value.span, path, found);
        path.pop();
    }
    for (index, item) in node
        .items()
        .iter()
        .enumerate()
        .filter(|(_, item)| within.contains(item.span))
    {
        path.push(Segment::Index(index));
        visit(item, item.span, path, found);
        path.pop();
    }
}
