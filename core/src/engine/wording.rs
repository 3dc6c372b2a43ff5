//! Pieces of messages: users' text made safe to print, lists, and near spellings.

use std::fmt::{self, Display, Write};

use super::{credential, limits};

/// Kubernetes allows no longer name, so no name is ever cut.
const LONGEST: usize = 253;
/// A longer text is not searched for a credential, and so is not shown.
const LONGEST_SHOWN: usize = 4096;
/// How far apart the first and the last slip in a name may be.
const WIDEST_SLIPS: usize = 48;

/// Shows a user's text in quotes, on one line, with control characters escaped.
pub fn quoted(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        let is_hidden = text.len() > LONGEST_SHOWN || credential::is_in(text);
        let text = if is_hidden { "…" } else { text };
        let mut characters = text.chars();
        f.write_char('"')?;
        for character in characters.by_ref().take(LONGEST) {
            match character {
                '\'' => f.write_char(character)?,
                _ => write!(f, "{}", character.escape_debug())?,
            }
        }
        f.write_str(if characters.next().is_some() {
            "…\""
        } else {
            "\""
        })
    })
}

/// Joins items as in "a, b or c", and counts those past the eighth.
pub fn listed(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items
        .by_ref()
        .take(8)
        .map(|item| item.to_string())
        .collect();
    if let more @ 1.. = items.count() {
        shown.push(format!("{more} more"));
    }
    joined(&shown, conjunction)
}

/// The same, however many there are.
pub fn joined(shown: &[String], conjunction: &str) -> String {
    match shown.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// The candidate that `name` is most likely a slip of the keyboard for.
pub fn nearest<T: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    if name.len() > LONGEST {
        return None;
    }
    let tolerance = (name.len() / 4).clamp(1, 3);
    let folded = name.to_ascii_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref() != name)
        .filter(|candidate| candidate.as_ref().len().abs_diff(name.len()) <= tolerance)
        .take(limits::CANDIDATES)
        .map(|candidate| {
            (
                distance(&folded, &candidate.as_ref().to_ascii_lowercase()),
                candidate,
            )
        })
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// Edit distance is quadratic, and similar names differ in the middle only.
fn distance(a: &str, b: &str) -> usize {
    let shared = |(a, b): (char, char)| (a == b).then_some(a.len_utf8());
    let start: usize = a.chars().zip(b.chars()).map_while(shared).sum();
    let (a, b) = (&a[start..], &b[start..]);
    let end: usize = a.chars().rev().zip(b.chars().rev()).map_while(shared).sum();
    let (a, b) = (&a[..a.len() - end], &b[..b.len() - end]);
    match a.len().max(b.len()) {
        ..=WIDEST_SLIPS => strsim::osa_distance(a, b),
        _ => usize::MAX,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_stays_on_one_line() {
        assert_eq!(
            quoted("it's\n\u{1b}[31m\"").to_string(),
            r#""it's\n\u{1b}[31m\"""#
        );
        assert_eq!(
            quoted(&"é".repeat(999)).to_string().chars().count(),
            LONGEST + 3
        );
    }

    #[test]
    fn a_misplaced_connection_string_is_not_echoed() {
        for text in [
            "amqp://guest:pw@broker",
            "app:pw@tcp(db)/jobs",
            "https://a.b/?sig=x",
            "Server=db;Password=pw",
            "Endpoint=sb://a;SharedAccessKey=x=",
        ] {
            assert_eq!(quoted(text).to_string(), r#""…""#);
        }
        for text in ["db-password", "@daily", "app=web", "http://prometheus:9090"] {
            assert_eq!(quoted(text).to_string(), format!("{text:?}"));
        }
    }

    #[test]
    fn lists_read_as_prose() {
        assert_eq!(listed(["a"], "or"), "a");
        assert_eq!(listed(["a", "b", "c"], "or"), "a, b or c");
        assert_eq!(listed(1..=10, "and"), "1, 2, 3, 4, 5, 6, 7, 8 and 2 more");
    }

    #[test]
    fn nearest_offers_slips_only() {
        let names = ["queueName", "queueLength", "host"];
        assert_eq!(nearest("queueLenght", names), Some("queueLength"));
        assert_eq!(nearest("QUEUENAME", names), Some("queueName"));
        assert_eq!(nearest("port", names), None);
        assert_eq!(nearest("host", names), None);
    }
}
