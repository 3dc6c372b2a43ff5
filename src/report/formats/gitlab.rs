//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::json;

use super::json::write_list;
use crate::engine::finding::Severity;
use crate::report::Report;

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let issues = report.diagnostics.iter().map(|diagnostic| {
        let location = diagnostic.location.as_ref();
        json!({
            "check_name": diagnostic.rule.id,
            "description": diagnostic.prose().replace('\n', "; "),
            "fingerprint": diagnostic.fingerprint,
            "severity": match diagnostic.severity {
                Severity::Error => "critical",
                Severity::Warning => "minor",
                Severity::Note => "info",
            },
            "location": {
                "path": location.map_or(".", |location| &location.in_repository),
                "lines": {"begin": location.map_or(1, |location| location.position.line)},
            },
        })
    });
    write_list(out, issues)?;
    writeln!(out)
}
