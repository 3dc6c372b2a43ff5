//! The rules, one a file, and their registry.

mod authentication;
mod cluster;
mod env;
pub mod manifest;
mod missing;
mod spec;
mod trigger;
mod unchecked;

use std::fmt;

pub use authentication::in_use::check as check_delete;
pub use env::TARGET_NOT_FOUND;
pub use unchecked::UNCHECKED;

use super::{
    finding::{Finding, Severity},
    resolve::Case,
};

pub struct Rule {
    /// Permanent.
    pub id: &'static str,
    /// The highest that its findings have, unless configured otherwise.
    pub severity: Severity,
    /// What it finds, in one line without a full stop.
    pub summary: &'static str,
    /// What KEDA does with such an object, and how to mend it. Markdown.
    pub explanation: &'static str,
    pub example: Example,
    /// `None` where the findings come from elsewhere: the reader of files, or a sibling's check.
    pub check: Option<fn(&Case, &mut Vec<Finding>)>,
}

/// A bad and a good manifest in one, as a diff: the first column is `-` for a line of the bad one,
/// `+` for a line of the good one, and a space for a line of both. A line `# KEDA X.Y` gives the
/// version to judge by. Each is judged as `check --complete` would. Empty where no file can show it.
pub struct Example(pub &'static str);

impl Example {
    pub fn bad(&self) -> String {
        self.without('+')
    }

    pub fn good(&self) -> String {
        self.without('-')
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[cfg(test)]
    pub fn keda_version(&self) -> Option<super::version::Version> {
        self.0
            .lines()
            .find_map(|line| line.strip_prefix(" # KEDA ")?.parse().ok())
    }

    fn without(&self, marker: char) -> String {
        let lines = self
            .0
            .trim_matches('\n')
            .lines()
            .filter(|line| !line.starts_with(marker));
        lines
            .flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"])
            .collect()
    }
}

impl Rule {
    /// Whether it is about KEDA's installation, so that a report need say each finding only once.
    pub fn is_about_installation(&self) -> bool {
        cluster::INSTALLATION.iter().any(|rule| rule.id == self.id)
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id)
    }
}

/// Every rule, in the order that findings are given.
pub fn all() -> impl Iterator<Item = &'static Rule> + Clone {
    static LAST: &[&Rule] = &[&UNCHECKED];
    let groups = [
        manifest::RULES,
        authentication::RULES,
        env::RULES,
        trigger::RULES,
        spec::RULES,
        cluster::RULES,
        cluster::INSTALLATION,
        LAST,
    ];
    groups.into_iter().flatten().copied()
}

pub fn find(id: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.id == id)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_registry_is_well_formed() {
        let mut ids = HashSet::new();
        for rule in all() {
            assert!(ids.insert(rule.id), "{rule:?} is registered twice");
            let is_word = |word: &str| {
                !word.is_empty()
                    && word
                        .bytes()
                        .all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
            };
            assert!(
                rule.id.split('-').all(is_word),
                "{rule:?} is not kebab-case"
            );
            assert!(
                !rule.summary.is_empty() && !rule.summary.ends_with('.'),
                "{rule:?}"
            );
            assert!(
                rule.example.is_empty() || rule.example.bad() != rule.example.good(),
                "{rule:?}"
            );
        }
    }
}
