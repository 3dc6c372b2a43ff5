//! Other programs' messages, made fit to show. A driver's error often quotes its connection string.

use std::sync::LazyLock;

use crate::engine::credential;
use regex::{Captures, Regex};

/// An Event holds about this much, and a condition may hold far more.
const MOST_READ: usize = 8 << 10;

/// Each pattern with what is left of it, in the order in which they apply.
const CREDENTIALS: &[(&str, &str)] = &[
    (r"-----BEGIN(?s:.)*", "…"),
    // A value that could not be parsed is quoted whole, and again in pieces.
    (
        r#"((?i-u:\b(?:value|parse|parsing|got|port|escape|query|key|string|character|dsn|uri|after)):? )(?:"(?:[^"\\]|\\.)*"?|`[^`]*`?)"#,
        "$1\"…\"",
    ),
    (r"((?-u:\b)(?:given|got|received|provided): )[^ ]+", "$1…"),
    // Go prints text that is not UTF-8 as its bytes.
    (r"\[[0-9]{1,3}(?: [0-9]{1,3}){3,}\]?", "[…]"),
    // A login, with or without a scheme. A password may hold any character, even `@`.
    (r#"://(?:[^ "]*|[^ "/:]*:[^"]*)@"#, "://…@"),
    (
        r#"(^|[ "'`(=])[^ "'`(=:/]+:(?:[^ "/]|/[^ "/])[^ "]*@"#,
        "$1…@",
    ),
    (r#"(://[^ "?]*)\?[^ "]*"#, "$1?…"),
    (
        r#"((?i-u:password|passwd|pwd|secret|token|key|sig|signature|credentials?)(?: ?= ?|\\?": ?))(?:\\?"[^"]*"?|'[^']*'?|\{[^}]*\}?|[^;"]*;|[^ "]*)"#,
        "$1…",
    ),
    (r"((?i-u:password|passwd|api[-_]?key): ?)[^ ]+", "$1…"),
    (
        r"((?-u:\b)(?:Bearer|Basic|SharedAccessSignature) )[^ ]{8,}",
        "$1…",
    ),
];

static PATTERNS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let compiled = CREDENTIALS
        .iter()
        .map(|(pattern, left)| (regex(pattern), *left));
    compiled.collect()
});
static LONG_WORD: LazyLock<Regex> = LazyLock::new(|| regex("[A-Za-z0-9+_=-]{20,}"));

pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the tests compile every pattern")
}

/// On one line, and with nothing that may be a credential.
pub fn message(message: &str) -> String {
    // Cut between words, or the `@` that shows a login for what it is might be lost.
    let words = message.split_whitespace().scan(0, |length, word| {
        *length += word.len() + 1;
        (*length <= MOST_READ).then_some(word)
    });
    let mut text = words.collect::<Vec<_>>().join(" ");
    for (pattern, left) in &*PATTERNS {
        let hide = |found: &Captures| {
            let mut shown = String::new();
            found.expand(left, &mut shown);
            // That a value is missing is the clue, and no secret.
            let value = found[0].strip_prefix(found.get(1).map_or("", |lead| lead.as_str()));
            if value.is_some_and(credential::is_blank) {
                found[0].to_owned()
            } else {
                shown
            }
        };
        text = pattern.replace_all(&text, hide).into_owned();
    }
    let hide_token = |word: &Captures| match &word[0] {
        word if looks_random(word) => "…".to_owned(),
        word => word.to_owned(),
    };
    LONG_WORD.replace_all(&text, hide_token).into_owned()
}

/// A name has no capital beside digits, and no long run without a dash.
fn looks_random(word: &str) -> bool {
    let has = |text: &str, class: fn(&u8) -> bool| text.as_bytes().iter().any(class);
    let is_long_run = |run: &str| run.len() >= 20 && has(run, u8::is_ascii_digit);
    word.split(['-', '_', '=']).any(is_long_run)
        || (word.bytes().filter(u8::is_ascii_digit).count() >= 3
            && has(word, u8::is_ascii_uppercase)
            && has(word, u8::is_ascii_lowercase))
}
