//! KEDA's own bugs. The table is `bugs.yaml`.

use serde::Deserialize;

use super::{CATALOG, Inputs, Name, Scaler, Source, Value};
use crate::engine::version::{FullVersion, Version};

pub(super) struct Bugs {
    pub all: Vec<Bug>,
    /// Has the table's facts for parameters, so that one language serves both parts of a condition.
    pub facts: Scaler,
}

pub struct Bug {
    pub id: Name,
    pub since: FullVersion,
    /// The first release of each branch that has the fix, oldest first.
    pub fixed: Box<[FullVersion]>,
    pub harm: Harm,
    /// Only triggers of some types meet its condition.
    pub needs_scaler: bool,
    /// Otherwise, the field to point at.
    pub field: Name,
    pub symptom: Name,
    pub workaround: Name,
    pub link: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Harm {
    /// It is certain to stop the object, or to crash the operator.
    Stops,
    /// The same, if another system or a failure brings it out.
    MayStop,
    Misscales,
    /// It takes a race, which most objects never lose.
    Rare,
    /// It concerns the installation, whatever objects there are.
    Vulnerability,
}

/// The bugs that this release has.
pub fn bugs_of(version: FullVersion) -> impl Iterator<Item = &'static Bug> {
    CATALOG
        .bugs
        .all
        .iter()
        .filter(move |bug| bug.is_in(version))
}

impl Bug {
    fn is_in(&self, version: FullVersion) -> bool {
        let is_backported = |fix: &FullVersion| fix.minor == version.minor && *fix <= version;
        self.since <= version
            && self.fixed.last().is_none_or(|&last| version < last)
            && !self.fixed.iter().any(is_backported)
    }

    /// Whether its `when` holds. `fact` gives each by its name, and an empty text for false.
    pub fn holds<'a>(&self, fact: impl Fn(&str) -> &'a str) -> bool {
        let facts = Facts(&fact);
        CATALOG
            .bugs
            .facts
            .meets(self.id, &facts, Version::NEWEST)
            .is_some()
    }

    /// The way round, the release that fixes it, and where to read more.
    pub fn help(&self, version: FullVersion) -> String {
        let fix = self.fixed.iter().find(|&&fix| fix > version);
        let upgrade = fix.map(|fix| format!(", or upgrade to KEDA {fix}"));
        format!(
            "{}{} ({})",
            self.workaround,
            upgrade.unwrap_or_default(),
            self.link
        )
    }
}

struct Facts<'f, 'a>(&'f dyn Fn(&str) -> &'a str);

impl Inputs for Facts<'_, '_> {
    fn value(&self, _: Source, name: &str) -> Value<'_> {
        Value::Text(self.0(name))
    }

    fn metadata_under(&self, _: &str) -> Option<&str> {
        None
    }

    fn identity(&self) -> Option<&str> {
        None
    }

    fn metric_type(&self) -> Option<&str> {
        None
    }

    fn feeds_formula(&self) -> bool {
        !self.0("formula").is_empty()
    }

    fn strategy(&self) -> &str {
        self.0("strategy")
    }
}
