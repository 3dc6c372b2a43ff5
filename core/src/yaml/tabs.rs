//! Tabs that the YAML specification allows and kubectl does not: those on a line with no content.

use super::{Content, Error, Node, Problem, Span};

pub fn check(text: &str, document: Span, root: &Node) -> Result<(), Error> {
    let source = document.of(text);
    if !source.contains('\t') {
        return Ok(());
    }
    let mut end = document.start();
    for line in source.split_inclusive(['\n', '\r']) {
        let column = line.len() - line.trim_start_matches(' ').len();
        let (offset, rest) = (end + column, line.split_at(column).1);
        end += line.len();
        let is_blank = rest.trim().is_empty() || rest.trim_start().starts_with('#');
        if rest.starts_with('\t') && is_blank && !is_allowed(text, root, offset, column, None) {
            return Err(Error {
                offset,
                problem: Problem::Tab,
            });
        }
    }
    Ok(())
}

/// A tab may stand in brackets and in a string. After a plain value it counts as more of that
/// value, if it is indented further than the collection that holds the value.
fn is_allowed(
    text: &str,
    node: &Node,
    offset: usize,
    column: usize,
    indent: Option<usize>,
) -> bool {
    let (start, written) = (node.span.start(), node.span.of(text));
    if node.is_scalar() || written.starts_with(['[', '{']) {
        let is_plain = node.is_scalar()
            && !matches!(node.content, Content::Null if written.is_empty())
            && !written.starts_with(['"', '\'', '*']);
        let is_next = || {
            Span::new(node.span.end()..offset)
                .of(text)
                .trim()
                .is_empty()
        };
        return start <= offset
            && (offset < node.span.end() || (is_plain && Some(column) > indent && is_next()));
    }
    let own = node
        .entries()
        .iter()
        .filter(|entry| !entry.merged)
        .map(|entry| &entry.value);
    let last = own
        .chain(node.items())
        .take_while(|child| child.span.start() <= offset)
        .last();
    let indent = text.get(..start).map(|before| {
        before
            .bytes()
            .rev()
            .take_while(|byte| !b"\r\n".contains(byte))
            .count()
    });
    last.is_some_and(|child| is_allowed(text, child, offset, column, indent))
}
