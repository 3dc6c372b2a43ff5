//! The rules, one a file, and their registry.

mod authentication;
mod behaviour;
mod breaks_others;
mod bugs;
mod changed_by_upgrade;
mod cluster;
mod env;
pub mod manifest;
mod missing;
mod spec;
mod trigger;
mod unchecked;

pub use authentication::TOKEN_AUDIENCE;
pub(super) use authentication::credential_removed::between as credential_removed;
pub use authentication::in_use::finding as still_in_use;
pub use breaks_others::{Affected, finding as breaks_others};
pub use bugs::KNOWN_BUG;
pub(super) use bugs::of_operator;
pub(super) use changed_by_upgrade::CHANGED_BY_UPGRADE;
pub use env::TARGET_NOT_FOUND;
pub use unchecked::{UNCHECKED, dependents as unchecked_dependents, object as unchecked_object};
pub(super) use unchecked::{excuse_placeholders, report as report_unknowns};

pub use super::rule::{Example, Impact, Rule};
use super::{failure, finding::Finding, resolve::RuleContext};

type Check = fn(&RuleContext, &mut Vec<Finding>);

/// A rule has no check where its findings come from elsewhere, such as a sibling's check.
type Entry = (&'static Rule, Option<Check>);

impl Rule {
    /// Whether it is about KEDA's installation, so that a report need say each finding only once.
    pub fn is_about_installation(&self) -> bool {
        cluster::INSTALLATION
            .iter()
            .any(|(rule, _)| rule.id == self.id)
    }
}

/// Every rule, in the order that findings are given.
pub fn all() -> impl Iterator<Item = &'static Rule> + Clone {
    let of_files = manifest::RULES.iter().copied();
    of_files
        .chain(entries().map(|(rule, _)| rule))
        .chain(failure::rules())
}

pub(super) fn checks() -> impl Iterator<Item = (&'static Rule, Check)> {
    entries().filter_map(|(rule, check)| Some((rule, check?)))
}

fn entries() -> impl Iterator<Item = Entry> + Clone {
    static LAST: &[Entry] = &[
        (&breaks_others::BREAKS_OTHERS, None),
        (&CHANGED_BY_UPGRADE, None),
        (&UNCHECKED, None),
    ];
    let groups = [
        authentication::RULES,
        env::RULES,
        trigger::RULES,
        spec::RULES,
        behaviour::RULES,
        bugs::RULES,
        cluster::RULES,
        cluster::INSTALLATION,
        LAST,
    ];
    groups.into_iter().flatten().copied()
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
