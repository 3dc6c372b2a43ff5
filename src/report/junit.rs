//! JUnit XML: a test case for each finding.

use std::io::{self, Write};

use super::{Diagnostic, Location, Report, printable, severity_name};
use crate::engine::{finding::Severity, model::Key};

/// Findings of `failing` or above are failures; the others pass, with their text as output.
pub fn write(out: &mut dyn Write, report: &Report, failing: Severity) -> io::Result<()> {
    let failures = report
        .diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.severity >= failing)
        .count();
    let counts = format!(
        r#"name="scaleguard" tests="{}" failures="{failures}" errors="0""#,
        report.diagnostics.len().max(1)
    );
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {counts}>\n  <testsuite {counts}>")?;
    for diagnostic in &report.diagnostics {
        write_case(out, diagnostic, diagnostic.severity >= failing)?;
    }
    if report.diagnostics.is_empty() {
        // Some CI systems fail a report with no tests.
        writeln!(
            out,
            r#"    <testcase classname="scaleguard" name="no findings"/>"#
        )?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}

fn write_case(out: &mut dyn Write, diagnostic: &Diagnostic, fails: bool) -> io::Result<()> {
    let Diagnostic { rule, path, .. } = diagnostic;
    let class = escape(
        &diagnostic
            .object
            .as_ref()
            .map_or_else(|| "scaleguard".to_owned(), Key::in_full),
    );
    // Of cases with one name, CI systems keep only one.
    let (place, file) = match &diagnostic.location {
        Some(Location { file, position, .. }) => {
            let file = escape(file);
            (
                format!("{file}:{position}"),
                format!(r#" file="{file}" line="{}""#, position.line),
            )
        }
        None => (escape(path), String::new()),
    };
    let (message, text) = (escape(&diagnostic.message), escape(&diagnostic.prose()));
    writeln!(
        out,
        r#"    <testcase classname="{class}" name="{place}: {}: {message}"{file}>"#,
        rule.id
    )?;
    let severity = severity_name(diagnostic.severity);
    match fails {
        true => writeln!(
            out,
            r#"      <failure type="{severity}" message="{message}">{text}</failure>"#
        )?,
        false => writeln!(out, "      <system-out>{severity}: {text}</system-out>")?,
    }
    writeln!(out, "    </testcase>")
}

fn escape(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(printable).collect();
    let entities = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('"', "&quot;"),
        ('\n', "&#10;"),
    ];
    entities
        .iter()
        .fold(lines.join("\n"), |text, (character, entity)| {
            text.replace(*character, entity)
        })
}
