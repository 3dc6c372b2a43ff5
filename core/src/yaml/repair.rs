//! Spellings that kubectl accepts and the YAML specification does not.
//!
//! Each is replaced, in a copy, by a stand-in of the same length, so that spans stay true.

use std::borrow::Cow;

use granit_parser::ErrorKind;

use super::line_around;

/// Stands in for `\'`. It takes two bytes, and Unicode leaves it unassigned.
const APOSTROPHE: &str = "\u{378}";
/// Stands in for a lone `-` in brackets, as in `[cat, -]`.
const DASH: &str = "_";

/// `source` without the cause of the error at `offset`, if kubectl would have read on.
pub fn repair(source: &str, offset: usize, kind: &ErrorKind) -> Option<String> {
    let (before, rest) = source.split_at_checked(offset)?;
    let (stand_in, after) = match kind {
        ErrorKind::CommentNotSeparated => {
            let (comment, after) = rest.split_at_checked(line_around(rest, 0).end)?;
            (" ".repeat(comment.len()), after)
        }
        ErrorKind::PlainScalarStartsWithDashFlowIndicator => {
            (DASH.to_owned(), rest.strip_prefix('-')?)
        }
        ErrorKind::UnknownQuotedScalarEscape => {
            let (quoted, after) = rest.split_at_checked(quoted_length(rest)?)?;
            let parts = quoted
                .split(r"\\")
                .map(|part| part.replace(r"\'", APOSTROPHE));
            (parts.collect::<Vec<_>>().join(r"\\"), after)
        }
        _ => return alias_as_key(source, offset),
    };
    Some([before, &stand_in, after].concat()).filter(|repaired| repaired != source)
}

/// kubectl ends an alias's name at a colon, so `*name: value` is an entry. Its `*` gets a
/// stand-in, and the parser looks the name up.
fn alias_as_key(source: &str, offset: usize) -> Option<String> {
    let is_key = |at: &usize| {
        let (before, rest) = source.split_at(*at);
        let after = rest
            .get(1..)
            .unwrap_or_default()
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_".contains(c));
        let value = after
            .strip_prefix(':')
            .filter(|_| after.len() + 1 < rest.len());
        let lead = before.rsplit(['\n', '{', ',']).next().unwrap_or_default();
        value.is_some_and(|value| value.is_empty() || value.starts_with([' ', '\t', '\r', '\n']))
            && lead.trim_matches([' ', '-']).is_empty()
    };
    let through = line_around(source, offset).end;
    let at = source
        .get(..through)?
        .rmatch_indices('*')
        .map(|(at, _)| at)
        .find(is_key)?;
    Some([source.get(..at)?, DASH, source.get(at + 1..)?].concat())
}

/// The true value of a scalar, given what was parsed and what the user wrote in its place.
pub fn restore<'a>(parsed: Cow<'a, str>, written: &str) -> Cow<'a, str> {
    if written == "-" && parsed == DASH {
        "-".into()
    } else if parsed.contains(APOSTROPHE) && !written.contains(APOSTROPHE) {
        parsed.replace(APOSTROPHE, "'").into()
    } else {
        parsed
    }
}

fn quoted_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (_, b'\\') => _ = bytes.next(),
            (at, b'"') => return Some(at + 1),
            _ => {}
        }
    }
}
