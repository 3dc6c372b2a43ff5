//! The patterns of `like` and `matches`.

use regex::bytes::{Regex, RegexBuilder};

use crate::engine::catalog::Name;

#[derive(Clone, Debug)]
pub enum Pattern {
    /// Matches the whole text; `*` is any text.
    Glob(Name),
    Regex(Box<Regex>),
}

impl Pattern {
    /// As in Go, classes such as `\d` are ASCII, which also keeps them small.
    pub fn regex(source: &str) -> Result<Self, String> {
        let regex = RegexBuilder::new(source).unicode(false).build();
        regex
            .map(|regex| Self::Regex(Box::new(regex)))
            .map_err(|error| error.to_string())
    }

    pub fn matches(&self, text: &str) -> bool {
        match self {
            Self::Glob(glob) => matches_glob(text, glob),
            Self::Regex(regex) => regex.is_match(text.as_bytes()),
        }
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Glob(a), Self::Glob(b)) => a == b,
            (Self::Regex(a), Self::Regex(b)) => a.as_str() == b.as_str(),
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
            assert!(Pattern::Glob(glob).matches(text), "{glob} {text}");
        }
        for (glob, text) in [("*{*}*", "}{"), ("a", "ab"), ("a*a", "a"), ("*a", "ab")] {
            assert!(!Pattern::Glob(glob).matches(text), "{glob} {text}");
        }
    }
}
