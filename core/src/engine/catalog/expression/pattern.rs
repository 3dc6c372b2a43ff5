//! The patterns of `like` and `matches`.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::engine::catalog::Name;

#[derive(Clone, Debug)]
pub enum Pattern {
    /// Matches the whole text; `*` is any text.
    Glob(Name),
    /// Compiled on first use, since a cluster has few of the scalers.
    Regex(Name, Box<OnceLock<Option<Regex>>>),
}

impl Pattern {
    pub fn regex(source: Name) -> Self {
        Self::Regex(source, Box::default())
    }

    /// Unknown if the pattern is malformed, which a test of the catalog rules out.
    pub fn matches(&self, text: &str) -> Option<bool> {
        match self {
            Self::Glob(glob) => Some(matches_glob(text, glob)),
            Self::Regex(source, regex) => {
                // As in Go, classes such as `\d` are ASCII, which also keeps them small.
                let regex =
                    regex.get_or_init(|| RegexBuilder::new(source).unicode(false).build().ok());
                Some(regex.as_ref()?.is_match(text.as_bytes()))
            }
        }
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Glob(a), Self::Glob(b)) | (Self::Regex(a, _), Self::Regex(b, _)) => a == b,
            _ => false,
        }
    }
}

fn matches_glob(text: &str, glob: &str) -> bool {
    let Some((prefix, glob)) = glob.split_once('*') else {
        return text == glob;
    };
    let (middle, suffix) = glob.rsplit_once('*').unwrap_or(("", glob));
    let inner = text
        .strip_prefix(prefix)
        .and_then(|text| text.strip_suffix(suffix));
    inner
        .and_then(|inner| {
            middle
                .split('*')
                .try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))
        })
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_matches_the_whole_text_in_order() {
        for (glob, text) in [
            ("*{*}*", "sum:x{*}.y"),
            ("a*", "a"),
            ("*", ""),
            ("a*a", "aa"),
        ] {
            assert!(matches_glob(text, glob), "{glob} {text}");
        }
        for (glob, text) in [("*{*}*", "}{"), ("a", "ab"), ("a*a", "a"), ("*a", "ab")] {
            assert!(!matches_glob(text, glob), "{glob} {text}");
        }
    }
}
