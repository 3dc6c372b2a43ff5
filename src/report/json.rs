//! scaleguard's own JSON. Every field is always there, whether or not it applies.

use std::io::{self, Write};

use serde::Serialize;

use super::{Diagnostic, Report};
use crate::engine::finding::Severity;

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    severity: Severity,
    kind: &'a str,
    namespace: &'a str,
    name: &'a str,
    path: &'a str,
    message: &'a str,
    help: &'a str,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
}

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    out.write_all(br#"{"findings":"#)?;
    write_array(out, report.diagnostics.iter().map(finding))?;
    writeln!(out, "}}")
}

/// One item a line, and no more than one in memory.
pub fn write_array(
    out: &mut dyn Write,
    items: impl Iterator<Item = impl Serialize>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    let mut is_empty = true;
    for item in items {
        out.write_all(if is_empty { b"\n" } else { b",\n" })?;
        out.write_all(&serde_json::to_vec(&item)?)?;
        is_empty = false;
    }
    out.write_all(if is_empty { b"]" } else { b"\n]" })
}

fn finding(diagnostic: &Diagnostic) -> Finding<'_> {
    let (object, location) = (diagnostic.object.as_ref(), diagnostic.location.as_ref());
    Finding {
        rule: diagnostic.rule.id,
        severity: diagnostic.severity,
        kind: object.map_or("", |key| key.kind.name()),
        namespace: object.map_or("", |key| &key.namespace),
        name: object.map_or("", |key| &key.name),
        path: &diagnostic.path,
        message: &diagnostic.message,
        help: &diagnostic.help,
        file: location.map(|location| &*location.file),
        line: location.map(|location| location.position.line),
        column: location.map(|location| location.position.column),
    }
}
