//! Cuts a stream into documents before any is parsed, as kubectl does.

use std::iter;

use serde::de::IgnoredAny;

use super::Span;

/// The documents of a stream: JSON values for as long as it starts with them, then what lies
/// between lines of `---`.
pub fn split(text: &str) -> impl Iterator<Item = Span> {
    let mut start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut may_be_json = true;
    iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let json = may_be_json.then(|| json_length(rest)).flatten();
        may_be_json = json.is_some();
        let (length, next) = json.map_or_else(|| yaml_length(rest), |length| (length, length));
        let span = Span::new(start..start + length);
        start += next;
        Some(span)
    })
}

fn json_length(text: &str) -> Option<usize> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    stream.next()?.ok()?;
    Some(stream.byte_offset())
}

/// The length of the first document, and where the next one starts. A separator with text
/// after it stays at the head of its document, which is then refused.
fn yaml_length(text: &str) -> (usize, usize) {
    for (at, _) in text.match_indices("---") {
        let (before, rest) = text.split_at(at);
        let before = before.trim_end_matches('\u{feff}');
        if !(before.is_empty() || before.ends_with(['\n', '\r'])) {
            continue;
        }
        let line = rest.split(['\n', '\r']).next().unwrap_or(rest);
        let trailer = line.strip_prefix("---").unwrap_or(line).trim();
        if trailer.is_empty() || trailer.starts_with('#') {
            return (before.len(), at + line.len());
        }
        if at > 0 {
            return (before.len(), at);
        }
    }
    (text.len(), text.len())
}
