//! SARIF 2.1.0, for code scanning.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use serde_json::{Value, json};

use super::{Diagnostic, Location, Report, json::write_array};
use crate::engine::rules::Rule;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let rules: BTreeMap<_, _> = report
        .diagnostics
        .iter()
        .map(|diagnostic| (diagnostic.rule.id, diagnostic.rule))
        .collect();
    let tool = json!({"driver": {
        "name": "scaleguard",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.into_values().map(rule).collect::<Value>(),
    }});
    write!(
        out,
        r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"tool":{tool},"#
    )?;
    write!(out, r#""columnKind":"unicodeCodePoints","results":"#)?;
    write_array(out, report.diagnostics.iter().map(result))?;
    writeln!(out, "}}]}}")
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.explanation, "markdown": rule.explanation},
        "defaultConfiguration": {"level": rule.severity},
    })
}

fn result(diagnostic: &Diagnostic) -> Value {
    let physical = diagnostic
        .location
        .as_ref()
        .map(|Location { file, position, .. }| {
            let region = json!({"startLine": position.line, "startColumn": position.column});
            (
                "physicalLocation",
                json!({"artifactLocation": {"uri": uri(file)}, "region": region}),
            )
        });
    let logical = diagnostic.object.as_ref().map(|key| {
        let parts = [key.namespace.as_str(), key.kind.name(), &key.name];
        let name = parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("/");
        (
            "logicalLocations",
            json!([{"fullyQualifiedName": name, "kind": "resource"}]),
        )
    });
    json!({
        "ruleId": diagnostic.rule.id,
        "level": diagnostic.severity,
        "message": {"text": literal(&diagnostic.prose())},
        "locations": [physical.into_iter().chain(logical).collect::<Value>()],
    })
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

fn uri(file: &str) -> String {
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let encoded = file.bytes().map(|byte| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    });
    scheme.to_owned() + &encoded.collect::<String>()
}
