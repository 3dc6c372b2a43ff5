//! What was checked and what was not.

use std::{fmt, sync::Arc};

use serde::Serialize;

use super::{Report, counted, printable, severity_name};
use crate::engine::{finding::Severity, wording::listed, world::UnknownReason};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UnitSummary {
    pub name: Arc<str>,
    pub cluster: Option<Arc<str>>,
    pub state: UnitState,
    /// Why it is unchecked, or partly so.
    pub reason: Option<String>,
    pub objects: usize,
    pub keda_version: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum UnitState {
    Checked,
    Unchecked,
    /// It was not rendered, and has no KEDA object that could have been judged.
    Skipped,
}

impl Report {
    pub fn count(&self, state: UnitState) -> usize {
        self.units.iter().filter(|unit| unit.state == state).count()
    }

    pub fn partly_unchecked(&self) -> usize {
        self.units
            .iter()
            .filter(|unit| unit.state == UnitState::Checked && unit.reason.is_some())
            .count()
    }

    /// The first reason for which the run is not known to have judged every KEDA object.
    pub fn gap(&self) -> Option<String> {
        let has_panicked = self
            .diagnostics
            .iter()
            .any(|found| found.unchecked_for == Some(UnknownReason::Panicked));
        Some(
            match (self.count(UnitState::Unchecked), self.partly_unchecked()) {
                (count @ 1.., _) => format!("{} could not be rendered", counted(count, "unit")),
                (_, count @ 1..) => {
                    format!("{} could be checked only in part", counted(count, "unit"))
                }
                _ if self.unread > 0 => "a document or a folder could not be read".into(),
                _ if has_panicked => "scaleguard failed on an object".into(),
                _ if self.objects + self.stored == 0 => "no KEDA object was seen".into(),
                _ => return None,
            },
        )
    }
}

/// The summary, on one line.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let saw_nothing = self.is_of_files && self.objects + self.stored == 0;
        match saw_nothing {
            true => f.write_str("Found no KEDA object to check")?,
            false => write!(f, "Checked {}", counted(self.objects, "KEDA object"))?,
        }
        if self.files > 0 {
            write!(f, " in {}", counted(self.files, "file"))?;
        }
        if let units @ 1.. = self.count(UnitState::Checked) {
            write!(f, " ({})", counted(units, "unit"))?;
        }
        if self.stored > 0 {
            write!(f, ", and {} in the cluster", self.stored)?;
        }
        let counts = [Severity::Error, Severity::Warning, Severity::Note]
            .into_iter()
            .filter_map(|severity| {
                let count = self
                    .diagnostics
                    .iter()
                    .filter(|found| found.severity == severity)
                    .count();
                (count > 0).then(|| counted(count, severity_name(severity)))
            });
        match counts.collect::<Vec<_>>().join(", ").as_str() {
            "" if saw_nothing => f.write_str(".")?,
            "" if self.baselined > 0 || self.changes.is_some() => {
                f.write_str(": no new findings.")?
            }
            "" => f.write_str(": no findings.")?,
            counts => write!(f, ": {counts}.")?,
        }
        match self.changes.as_ref().map(Vec::len) {
            Some(0) => f.write_str(" Scaling stays as it is.")?,
            Some(count) => write!(f, " Scaling changes for {}.", counted(count, "object"))?,
            None => {}
        }
        if let fixable @ 1.. = self
            .diagnostics
            .iter()
            .filter(|found| found.is_fixable)
            .count()
        {
            write!(f, " `scaleguard fix` can correct {fixable}.")?;
        }
        if self.baselined > 0 {
            write!(
                f,
                " The baseline hides {}.",
                counted(self.baselined, "finding")
            )?;
        }
        if self.silenced > 0 {
            write!(
                f,
                " Annotations and exceptions silence {}.",
                counted(self.silenced, "finding")
            )?;
        }
        if let units @ 1.. = self.count(UnitState::Unchecked) {
            write!(f, " Could not render {}.", counted(units, "unit"))?;
        }
        if let units @ 1.. = self.partly_unchecked() {
            write!(f, " Checked {} only in part.", counted(units, "unit"))?;
        }
        if let units @ 1.. = self.count(UnitState::Skipped) {
            write!(
                f,
                " Skipped {} without KEDA objects.",
                counted(units, "unit")
            )?;
        }
        match self.passed_over.len() {
            0 => {}
            1 => f.write_str(" Skipped 1 file that is not a manifest.")?,
            count => write!(f, " Skipped {count} files that are not manifests.")?,
        }
        if !self.templates.is_empty() && self.changes.is_none() {
            let names = listed(self.templates.iter().map(|name| printable(name)), "and");
            write!(
                f,
                " These templates hold KEDA's kinds, but gave no object: {names}."
            )?;
        }
        Ok(())
    }
}
