//! Source text made fit to print: no credential, and nothing of any other object.

use std::ops::Range;

use super::{HIDDEN, public::is_public};

use crate::yaml::{Node, Span, line_around, words};

/// How many bytes of a long line are shown before and after the start of the mark.
const BEFORE: usize = 72;
const AFTER: usize = 120;

/// A line that is safe to print, and the bytes of it to point at.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub text: String,
    pub mark: Range<usize>,
}

/// The keys and scalars that are written in an object, in order, and whether each may be shown.
pub struct Mask<'a> {
    text: &'a str,
    object: Span,
    tokens: Vec<(Span, bool)>,
}

impl<'a> Mask<'a> {
    pub fn new(text: &'a str, object: &Node) -> Self {
        let mut mask = Self {
            text,
            object: object.span,
            tokens: Vec::new(),
        };
        // What has no kind is a part of something, and may be a trigger's parameters.
        mask.visit(object, "", object.get("kind").is_none());
        mask.tokens
            .retain(|(span, _)| object.span.contains(*span) && span.start() < span.end());
        // Aliases put one value under several keys. It is hidden if any of them says so.
        mask.tokens.sort_unstable();
        mask.tokens.dedup_by_key(|(span, _)| *span);
        mask
    }

    fn visit(&mut self, node: &Node, key: &str, in_trigger: bool) {
        if node.is_scalar() {
            let value = node.as_str().unwrap_or(node.span.of(self.text));
            // A quote that was left open takes in the comments after it.
            let holds_comment = node
                .span
                .of(self.text)
                .split(['\r', '\n'])
                .skip(1)
                .any(|line| line.contains('#'));
            self.tokens.push((
                node.span,
                !holds_comment && is_public(key, value, in_trigger && key != "name"),
            ));
        }
        for entry in node.entries() {
            // `{password:hunter2}` is one key with no value.
            self.tokens
                .push((entry.key_span, !entry.key.contains([':', '='])));
            self.visit(
                &entry.value,
                &entry.key,
                in_trigger || entry.key == "triggers",
            );
        }
        node.items()
            .iter()
            .for_each(|item| self.visit(item, key, in_trigger));
    }

    /// The line on which `mark` starts, without its comment.
    pub fn excerpt(&self, mark: Span) -> Excerpt {
        let text = self.text;
        let reach = text.floor_char_boundary(mark.start().saturating_sub(BEFORE))
            ..text.floor_char_boundary(mark.start() + AFTER);
        let line = line_around(
            Span::new(reach.clone()).of(text),
            mark.start() - reach.start,
        );
        let (start, end) = (reach.start + line.start, reach.start + line.end);
        // Only the indentation is taken from outside the object.
        let margin = Span::new(start..self.object.start()).of(text);
        let start = if margin.trim_matches([' ', '\t', '-']).is_empty() {
            start
        } else {
            self.object.start()
        };
        let end = end.min(self.object.end());
        let mark_end = mark.end().min(end);

        let is_line_start = start == 0 || Span::new(0..start).of(text).ends_with(['\r', '\n']);
        let mut shown = if is_line_start {
            String::new()
        } else {
            HIDDEN.to_owned()
        };
        shown += &self.show(start..mark.start(), false);
        let mark_start = shown.len();
        shown += self.show(mark.start()..mark_end, false).trim_end();
        let mark = mark_start..shown.len();
        shown += self.show(mark_end..end, false).trim_end();
        if end == reach.end && end < self.object.end() {
            shown += HIDDEN;
        }
        Excerpt { text: shown, mark }
    }

    /// The whole object, in as many lines.
    pub fn whole(&self) -> String {
        self.show(self.object.start()..self.object.end(), true)
    }

    fn show(&self, range: Range<usize>, shows_comments: bool) -> String {
        let first = self
            .tokens
            .partition_point(|(span, _)| span.end() <= range.start);
        let tokens = self
            .tokens
            .iter()
            .skip(first)
            .take_while(|(span, _)| span.start() < range.end);
        let gap = |range| {
            let gap = Span::new(range).of(self.text);
            let line = |line| without_comment(line, shows_comments);
            String::from_iter(gap.split_inclusive(['\r', '\n']).map(line))
        };
        let (mut shown, mut at) = (String::new(), range.start);
        for (span, is_public) in tokens {
            shown += &gap(at..span.start());
            let token = Span::new(at.max(span.start())..range.end.min(span.end())).of(self.text);
            match (is_public, span.of(self.text).chars().next()) {
                (true, _) => shown += token,
                (_, Some(quote @ ('"' | '\''))) => {
                    shown += &format!("{quote}{}{quote}", hide_lines(token))
                }
                _ => shown += &hide_lines(token),
            }
            at = span.end();
        }
        shown + &gap(at..range.end)
    }
}

/// A comment may hold anything, such as the password that a line once had.
fn without_comment(line: &str, shows_place: bool) -> String {
    match line.split_once('#') {
        Some((code, comment)) if shows_place => format!("{code}# {}", hide_lines(comment)),
        Some((code, _)) => code.into(),
        None => line.into(),
    }
}

/// Keeps only the line ends.
pub fn hide_lines(text: &str) -> String {
    let lines = text.split_inclusive(['\r', '\n']).flat_map(|line| {
        let (content, end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        [
            if content.trim().is_empty() {
                content
            } else {
                HIDDEN
            },
            end,
        ]
    });
    lines.collect()
}

/// The line at `offset` of a document that does not parse, as far as it is sure to be harmless.
pub fn unparsed_excerpt(document: &str, offset: usize) -> Option<Excerpt> {
    if words(document).any(|word| matches!(word, "Secret" | "data" | "stringData")) {
        return None;
    }
    let range = line_around(document, offset);
    let line = document
        .get(range.clone())
        .filter(|line| line.len() <= BEFORE + AFTER)?;
    let (head, tail) = line.split_once(':')?;
    let key = head.trim_start_matches([' ', '\t', '-']).trim_matches('"');
    if !key.bytes().all(|byte| byte.is_ascii_alphanumeric())
        || !(tail.is_empty() || tail.starts_with(' '))
    {
        return None;
    }
    let value = tail
        .split_once(" #")
        .map_or(tail, |(value, _)| value)
        .trim_end();
    let is_plain = value.is_empty()
        || (!value.contains([':', '{', '[']) && is_public(key, value.trim_start(), true));
    let text = if is_plain {
        format!("{head}:{value}")
    } else {
        format!("{head}: {HIDDEN}")
    };
    let last = text.floor_char_boundary(text.len() - 1);
    let start = text
        .floor_char_boundary(offset.saturating_sub(range.start))
        .min(last);
    Some(Excerpt {
        mark: start..text.ceil_char_boundary(start + 1),
        text,
    })
}
