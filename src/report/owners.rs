//! Findings by the team that has to act on them.

use std::cmp::Reverse;

use super::{Diagnostic, Report, counted, groups::count_objects, severity_name};
use crate::{
    engine::{finding::Severity, wording::listed},
    sorted::{distinct, grouped},
};

pub struct Owner<'a> {
    pub name: &'a str,
    pub findings: Vec<&'a Diagnostic>,
}

/// The one with most errors first.
pub fn of(report: &Report) -> Vec<Owner<'_>> {
    let findings = report.diagnostics.iter();
    let owners =
        grouped(findings.map(|found| (found.owner.as_deref().unwrap_or("no owner"), found)));
    let mut owners = Vec::from_iter(
        owners
            .into_iter()
            .map(|(name, findings)| Owner { name, findings }),
    );
    owners.sort_by_key(|owner| Reverse(owner.count(Severity::Error)));
    owners
}

impl Owner<'_> {
    fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|found| found.severity == severity)
            .count()
    }

    /// As in `shop: 2 errors and 1 warning on 2 objects in prod and test`.
    pub fn heading(&self) -> String {
        let counts = [Severity::Error, Severity::Warning, Severity::Note]
            .map(|severity| (self.count(severity), severity_name(severity)));
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts = listed(counts.map(|&(count, name)| counted(count, name)), "and");
        let objects = counted(count_objects(self.findings.iter().copied()), "object");
        let clusters = distinct(self.findings.iter().flat_map(|found| &found.clusters));
        let place = if clusters.is_empty() { "" } else { " in " };
        format!(
            "{}: {counts} on {objects}{place}{}",
            self.name,
            listed(clusters, "and")
        )
    }
}
