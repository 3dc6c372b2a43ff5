//! The formats for programs, with names that mean something in each.
#![cfg(unix)]

use insta::assert_snapshot;
use serde_json::json;

use crate::{Project, unquoted, valid};

const FILE: &str = "a,b: <c>&%\n.yaml";
const NAME: &str = "x\n::error::<b>&\"%0A [a](b) {0}\u{1b}[31m";

fn report(format: &str) -> String {
    let text = unquoted()
        .replacen("name: worker", &format!("name: {}", json!(NAME)), 1)
        .replace(
            "  triggers:",
            "  maxReplicaCount: 5\n  maxReplicaCount: 5\n  triggers:",
        );
    let project = Project::new().with(FILE, text);
    project.run(&format!("check --output {format} .")).stdout
}

#[test]
fn json_has_the_fields_of_the_contract() {
    let report: serde_json::Value = serde_json::from_str(&report("json")).unwrap();
    let expected = json!({
        "rule": "wrong-type", "severity": "error", "impact": "broken",
        "kind": "ScaledObject", "namespace": "default", "name": NAME,
        "path": "spec.triggers[0].metadata.threshold",
        "message": "\"threshold\" must be a string, but without quotes it is a number",
        "help": "put the value in quotes",
        "file": FILE, "line": 15, "column": 9,
        "unit": FILE, "units": [FILE], "cluster": null, "clusters": [], "owner": null, "fingerprint": "787d825a5de26c32:1",
    });
    assert_eq!(
        report["findings"].as_array().unwrap().last(),
        Some(&expected)
    );
}

#[test]
fn text() {
    assert_snapshot!(report("text"));
}

#[test]
fn github() {
    assert_snapshot!(report("github"));
}

#[test]
fn gitlab() {
    assert_snapshot!(report("gitlab"));
}

#[test]
fn junit() {
    assert_snapshot!(report("junit"));
}

#[test]
fn sarif() {
    let mut log: serde_json::Value = serde_json::from_str(&report("sarif")).unwrap();
    assert_eq!(
        log["runs"][0]["tool"]["driver"]["version"].take(),
        env!("CARGO_PKG_VERSION")
    );
    assert_snapshot!(format!("{log:#}"));
}

#[test]
fn no_findings_is_a_whole_report() {
    let report = |format| Project::new().pipe(&valid(), &format!("check --output {format} -"));
    assert_eq!(report("json").json()["findings"], json!([]));
    assert_eq!(report("sarif").json()["runs"][0]["results"], json!([]));
    assert_eq!(report("github").stdout, "");
    assert_eq!(report("gitlab").json(), json!([]));
    let junit = report("junit").stdout;
    assert!(junit.contains(r#"tests="1" skipped="0" failures="0""#));
}
