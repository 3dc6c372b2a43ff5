//! Makes edits in the text of one document, and only those that come out as they were meant.

use std::collections::{BTreeMap, VecDeque};

use super::patch;
use crate::{
    engine::{
        finding::Edit,
        model::{FieldPath, Segment},
        placeholder,
    },
    repository::At,
    sorted::grouped,
    yaml::{
        self, Entry, Node, Span,
        splice::{self, Editor, Splice},
    },
};

/// Each try parses the document again. Past this many bytes, what is still in doubt is left.
const RETRY_BUDGET: usize = 256 << 20;

/// The edits of one finding, to be made all or not at all. Paths start at the document's root.
pub type Fix = Vec<Edit>;

/// The document with as many of the fixes as can be made, and their number.
pub fn edit(document: &str, fixes: &[Fix]) -> (String, usize) {
    let (mut text, mut made) = (document.to_owned(), 0);
    let Some(root) = parse(document) else {
        return (text, made);
    };
    // Fixes that reach the same text through an anchor succeed or fail together.
    let groups = grouped(fixes.iter().map(|fix| {
        let target = fix.first().and_then(|edit| entry_at(&root, subject(edit)));
        (target.map(|entry| entry.key_span), fix)
    }));
    let groups = Vec::from_iter(groups.into_iter().map(|(_, fixes)| fixes));
    let mut batches = vec![groups.as_slice()];
    let mut tries = 1 + RETRY_BUDGET / document.len().max(1);
    while let Some(batch) = batches.pop().filter(|_| tries > 0) {
        tries -= 1;
        let fixes = batch.concat();
        match verified(&text, &fixes) {
            Some(edited) => (text, made) = (edited, made + fixes.len()),
            None if batch.len() > 1 => batches.extend(batch.rchunks(batch.len().div_ceil(2))),
            None => {}
        }
    }
    (text, made)
}

fn parse(document: &str) -> Option<Node> {
    yaml::parse(document, Span::new(0..document.len())).ok()
}

/// The text after the fixes, if it reads as the old document with those fixes and no other change.
fn verified(document: &str, fixes: &[&Fix]) -> Option<String> {
    let (mut text, mut root) = (document.to_owned(), parse(document)?);
    let mut expected = root.to_value();
    for fix in fixes {
        patch::apply(&mut expected, fix)?;
    }
    let mut pending: Vec<_> = fixes.iter().map(|fix| fix.to_vec().into()).collect();
    while !pending.is_empty() {
        text = step(
            Editor {
                text: &text,
                root: &root,
            },
            &mut pending,
        )?;
        root = parse(&text)?;
    }
    (root.to_value() == expected).then_some(text)
}

/// Makes the next edit of every fix, but for those that touch the text of another.
fn step(editor: Editor, pending: &mut Vec<VecDeque<Edit>>) -> Option<String> {
    let mut chosen: BTreeMap<Span, Splice> = BTreeMap::new();
    for edits in pending.iter_mut() {
        let (splice, rest) = begin(editor, edits.front()?)?;
        let past_end = Span::new(splice.span.end() + 1..splice.span.end() + 1);
        let last = chosen.range(..past_end).next_back();
        if last.is_none_or(|(span, other)| span.end() < splice.span.start() || *other == splice) {
            chosen.insert(splice.span, splice);
            edits.pop_front();
            rest.into_iter().for_each(|rest| edits.push_front(rest));
        }
    }
    pending.retain(|edits| !edits.is_empty());
    Some(splice::apply(editor.text, chosen.values()))
}

/// An edit's first splice, and what is left of it after that.
fn begin(editor: Editor, edit: &Edit) -> Option<(Splice, Option<Edit>)> {
    let object = editor.root;
    Some(match edit {
        Edit::Remove(path)
            if let Some((Segment::Index(_), list)) = path.segments().split_last() =>
        {
            (
                editor.remove_item(object.at(list)?, object.at(path.segments())?)?,
                None,
            )
        }
        Edit::Remove(path) => (editor.remove(entry_at(object, path)?)?, None),
        Edit::Set { path, value } => {
            // A variable is not to become the value that it has now.
            let written = object.at(path.segments()).and_then(Node::as_str);
            if written.is_some_and(placeholder::is_in) {
                return None;
            }
            let spell = |map: &Node| match value.as_str() {
                Some(text) => editor.spell_in(map, text),
                None => value.to_string(),
            };
            (set(editor, path, spell)?, None)
        }
        Edit::Move { from, to } => {
            let entry = entry_at(object, from)?;
            let ((_, old_parent), (last, parent)) =
                (from.segments().split_last()?, to.segments().split_last()?);
            if let Segment::Key(key) = last
                && old_parent == parent
                && entry_at(object, to).is_none()
            {
                return Some((editor.rename(entry, key), None));
            }
            let copy = set(editor, to, |_| editor.written(&entry.value).to_owned())?;
            (copy, Some(Edit::Remove(from.clone())))
        }
    })
}

/// `spell` gives the value's text for the map that it goes in.
fn set(editor: Editor, path: &FieldPath, spell: impl Fn(&Node) -> String) -> Option<Splice> {
    let (mut map, mut segments) = (editor.root, path.segments());
    while let Some((value, rest)) = segments
        .split_first()
        .and_then(|(first, rest)| Some((map.at(std::slice::from_ref(first))?, rest)))
    {
        if rest.is_empty() {
            return Some(editor.replace(value, &spell(map)));
        }
        (map, segments) = (value, rest);
    }
    let keys = segments.iter().map(|segment| match segment {
        Segment::Key(key) => Some(key.as_str()),
        Segment::Index(_) => None,
    });
    editor.insert(map, &keys.collect::<Option<Vec<_>>>()?, &spell(map))
}

pub fn subject(edit: &Edit) -> &FieldPath {
    let (Edit::Remove(path) | Edit::Move { from: path, .. } | Edit::Set { path, .. }) = edit;
    path
}

fn entry_at<'a>(object: &'a Node, path: &FieldPath) -> Option<&'a Entry> {
    let (Segment::Key(key), parents) = path.segments().split_last()? else {
        return None;
    };
    object.at(parents)?.entry(key)
}
