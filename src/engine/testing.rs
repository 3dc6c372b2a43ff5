//! Judges YAML in tests.

use serde_json::Value;

use super::{
    finding::Finding,
    index::Index,
    installation::Overrides,
    judge,
    model::{Kind, Object},
    rules::Rule,
    world::Files,
};

/// The objects of a YAML stream, in the namespace `default` unless they name another.
pub fn objects(yaml: &str) -> Vec<Object> {
    let documents: Vec<Value> = serde_saphyr::from_multiple(yaml).unwrap_or_else(|error| panic!("{error}"));
    documents.iter().map(|document| Object::from_manifest(document, "default").expect("an object")).collect()
}

/// The findings on the last KEDA object, where the YAML is all there is. Hints are revealed.
pub fn findings(yaml: &str, version: Option<&str>) -> Vec<Finding> {
    let objects = objects(yaml);
    let judged = objects.iter().rfind(|object| Kind::is_keda(&object.key.kind)).expect("a KEDA object").clone();
    let overrides = Overrides { version: version.map(|version| version.parse().unwrap()), namespace: None };
    let index: Index = objects.into_iter().collect();
    let mut findings = judge(&judged, &Files { index: &index, complete: true }, &overrides);
    findings.iter_mut().for_each(|finding| finding.reveal(|_| true));
    findings
}

/// One rule's findings, each as `Severity path: message | help`.
pub fn lines(rule: &Rule, yaml: &str, version: Option<&str>) -> Vec<String> {
    let findings = findings(yaml, version).into_iter().filter(|finding| finding.rule.id == rule.id);
    findings.map(|f| format!("{:?} {}: {} | {}", f.severity, f.path, f.message, f.help)).collect()
}
