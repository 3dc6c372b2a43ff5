//! SARIF 2.1.0, for code scanning.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::engine::{model::Key, rules::Rule};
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
    let mut log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "scaleguard",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(rules.into_values().map(rule)),
            }},
            "columnKind": "unicodeCodePoints",
        }],
    });
    // `json!` would copy them all.
    log["runs"][0]["results"] = report.diagnostics.iter().map(result).collect();
    writeln!(out, "{log}")
}

fn rule(rule: &Rule) -> Value {
    let text = rule.explanation;
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": text[..text.floor_char_boundary(LONGEST_DESCRIPTION)]},
        "help": {"text": text, "markdown": text},
        "defaultConfiguration": {"level": rule.severity},
    })
}

fn result(diagnostic: &Diagnostic) -> Value {
    let mut location = json!({});
    if let Some(place) = &diagnostic.location {
        location["physicalLocation"] = physical(place);
    }
    if let Some(key) = &diagnostic.object {
        location["logicalLocations"] = json!([logical(key)]);
    }
    json!({
        "ruleId": diagnostic.rule.id,
        "level": diagnostic.severity,
        "message": {"text": literal(&diagnostic.prose())},
        "locations": [location],
        "partialFingerprints": {"scaleguard/v1": diagnostic.fingerprint},
    })
}

fn physical(location: &Location) -> Value {
    let (file, position) = (&location.in_repository, &location.position);
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    json!({
        "artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(file, ENCODED))},
        "region": {"startLine": position.line, "startColumn": position.column},
    })
}

fn logical(key: &Key) -> Value {
    let name = format!("{}/{}/{}", key.namespace, key.kind.name(), key.name);
    json!({"kind": "resource", "fullyQualifiedName": name.trim_matches('/')})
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
