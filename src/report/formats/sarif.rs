//! SARIF 2.1.0, for code scanning.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use serde_sarif::sarif::{
    self, ArtifactLocation, LogicalLocation, MultiformatMessageString, PhysicalLocation, Region,
    ReportingConfiguration, ReportingDescriptor, ResultLevel, Run, Sarif, ToolComponent,
};

use crate::engine::{finding::Severity, model::Key, rules::Rule};
use crate::report::{Diagnostic, Location, Report};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub refuses a longer one.
const LONGEST_DESCRIPTION: usize = 1000;
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_');

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let rules = BTreeMap::from_iter(
        report
            .diagnostics
            .iter()
            .map(|found| (found.rule.id, found.rule)),
    );
    let driver = ToolComponent::builder()
        .name("scaleguard")
        .version(env!("CARGO_PKG_VERSION"))
        .rules(Vec::from_iter(rules.into_values().map(rule)));
    let run = Run::builder()
        .tool(driver.build())
        .column_kind("unicodeCodePoints")
        .results(Vec::from_iter(report.diagnostics.iter().map(result)));
    let log = Sarif::builder().schema(SCHEMA).version("2.1.0");
    serde_json::to_writer(&mut *out, &log.runs([run.build()]).build())?;
    writeln!(out)
}

fn rule(rule: &Rule) -> ReportingDescriptor {
    let text = |text: &str| MultiformatMessageString::builder().text(text);
    ReportingDescriptor::builder()
        .id(rule.id)
        .short_description(text(rule.summary).build())
        .full_description(
            text(&rule.explanation[..rule.explanation.floor_char_boundary(LONGEST_DESCRIPTION)])
                .build(),
        )
        .help(text(rule.explanation).markdown(rule.explanation).build())
        .default_configuration(
            ReportingConfiguration::builder()
                .level(json!(rule.severity))
                .build(),
        )
        .build()
}

fn result(diagnostic: &Diagnostic) -> sarif::Result {
    let mut location = sarif::Location::builder().build();
    location.physical_location = diagnostic.location.as_ref().map(physical);
    location.logical_locations = diagnostic.object.as_ref().map(|key| vec![logical(key)]);
    sarif::Result::builder()
        .rule_id(diagnostic.rule.id)
        .level(match diagnostic.severity {
            Severity::Error => ResultLevel::Error,
            Severity::Warning => ResultLevel::Warning,
            Severity::Note => ResultLevel::Note,
        })
        .message(&literal(&diagnostic.prose()))
        .locations([location])
        .partial_fingerprints([("scaleguard/v1".to_owned(), diagnostic.fingerprint.clone())])
        .build()
}

fn physical(
    Location {
        in_repository: file,
        position,
        ..
    }: &Location,
) -> PhysicalLocation {
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(file, ENCODED));
    let region = Region::builder()
        .start_line(position.line as i64)
        .start_column(position.column as i64);
    PhysicalLocation::builder()
        .artifact_location(ArtifactLocation::builder().uri(uri).build())
        .region(region.build())
        .build()
}

fn logical(key: &Key) -> LogicalLocation {
    let name = format!("{}/{}/{}", key.namespace, key.kind.name(), key.name);
    let location = LogicalLocation::builder().kind("resource");
    location
        .fully_qualified_name(name.trim_matches('/'))
        .build()
}

/// In a message, `[text](target)` is a link and `{0}` a placeholder.
fn literal(text: &str) -> String {
    let text = text.replace('{', "{{").replace('}', "}}");
    match text.contains("](") {
        true => text
            .replace('\\', r"\\")
            .replace('[', r"\[")
            .replace(']', r"\]"),
        false => text,
    }
}
