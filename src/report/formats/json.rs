//! scaleguard's own JSON. Every field is always there, whether or not it applies.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    sync::Arc,
};

use serde::Serialize;
use serde_json::json;

use crate::engine::{finding::Severity, rules::Impact};
use crate::report::{Diagnostic, Report, UnitState};

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    severity: Severity,
    impact: Impact,
    kind: &'a str,
    namespace: &'a str,
    name: &'a str,
    path: &'a str,
    message: &'a str,
    help: &'a str,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    unit: Option<&'a str>,
    units: &'a [Arc<str>],
    cluster: Option<&'a str>,
    clusters: &'a BTreeSet<Arc<str>>,
    owner: Option<&'a str>,
    fingerprint: &'a str,
}

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    out.write_all(br#"{"findings":"#)?;
    write_list(out, report.diagnostics.iter().map(finding))?;
    if let Some(changes) = &report.changes {
        out.write_all(br#","changes":"#)?;
        write_list(out, changes)?;
    }
    out.write_all(br#","installation":"#)?;
    write_list(out, report.installation.iter().map(finding))?;
    out.write_all(br#","units":"#)?;
    write_list(out, &report.units)?;
    let summary = json!({
        "objects": report.objects,
        "storedObjects": report.stored,
        "files": report.files,
        "uncheckedUnits": report.count(UnitState::Unchecked),
        "partlyUncheckedUnits": report.partly_unchecked(),
        "baselined": report.baselined,
        "silenced": report.silenced,
        "passedOver": report.passed_over,
        "templates": report.templates,
        "notes": report.notes,
    });
    writeln!(out, r#","summary":{summary}}}"#)
}

/// One item a line, and no more than one in memory.
pub fn write_list(
    out: &mut dyn Write,
    items: impl IntoIterator<Item = impl Serialize>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for (index, item) in items.into_iter().enumerate() {
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        out.write_all(&serde_json::to_vec(&item)?)?;
    }
    out.write_all(b"]")
}

fn finding(diagnostic: &Diagnostic) -> Finding<'_> {
    let (object, location) = (diagnostic.object.as_ref(), diagnostic.location.as_ref());
    Finding {
        rule: diagnostic.rule.id,
        severity: diagnostic.severity,
        impact: diagnostic.impact,
        unit: diagnostic.units.first().map(|name| &**name),
        units: &diagnostic.units,
        cluster: diagnostic.clusters.first().map(|name| &**name),
        clusters: &diagnostic.clusters,
        owner: diagnostic.owner.as_deref(),
        fingerprint: &diagnostic.fingerprint,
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
