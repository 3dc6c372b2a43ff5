//! The PolicyReport kinds of `wgpolicyk8s.io`, one report for each object, as Kyverno has them.

use std::{
    collections::HashMap,
    io::{self, Write},
};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::engine::{
    model::{Key, fingerprint},
    rule::{Impact, Severity},
    rules::UNCHECKED,
};
use crate::report::{Diagnostic, Report};

const SOURCE: &str = "scaleguard";
const OUTCOMES: [&str; 5] = ["pass", "fail", "warn", "error", "skip"];
/// Keeps a report within what `kubectl apply` can store in its annotation.
const MOST_RESULTS: usize = 100;
const LONGEST_NAME: usize = 253;

/// `objects` has every object that was judged, with its uid.
pub fn write(out: &mut dyn Write, report: &Report, objects: &[(&Key, &str)]) -> io::Result<()> {
    let mut findings = HashMap::<_, Vec<_>>::new();
    for found in &report.diagnostics {
        findings
            .entry(found.object.as_ref())
            .or_default()
            .push(found);
    }
    let now = Timestamp::now();
    let reports = objects.iter().map(|&(key, uid)| {
        let own = findings.remove(&Some(key)).unwrap_or_default();
        policy_report(key, uid, own, now)
    });
    // One report a line, and no more than one in memory.
    out.write_all(br#"{"apiVersion":"v1","kind":"List","items":["#)?;
    for (index, report) in reports.enumerate() {
        write!(out, "{}\n{report}", if index == 0 { "" } else { "," })?;
    }
    writeln!(out, "]}}")
}

fn policy_report(key: &Key, uid: &str, mut findings: Vec<&Diagnostic>, now: Timestamp) -> Value {
    findings.sort_by_key(|found| std::cmp::Reverse(found.severity));
    let mut results = Vec::from_iter(findings.into_iter().map(result));
    if results.is_empty() {
        results.push(json!({"policy": SOURCE, "result": "pass", "message": "no findings"}));
    }
    let count = |outcome| {
        results
            .iter()
            .filter(|own| own["result"] == outcome)
            .count()
    };
    let summary = Value::from_iter(OUTCOMES.map(|outcome| (outcome, count(outcome))));

    // As its owner, the object takes its report along when it is deleted.
    let owner = json!({"apiVersion": "keda.sh/v1alpha1", "kind": key.kind.name(), "name": key.name, "uid": uid});
    let mut metadata = json!({
        "name": name(key),
        "labels": {"app.kubernetes.io/managed-by": SOURCE},
        "ownerReferences": [owner],
    });
    let (mut kind, mut scope) = ("ClusterPolicyReport", owner);
    if key.kind.is_namespaced() {
        kind = "PolicyReport";
        metadata["namespace"] = json!(key.namespace);
        scope["namespace"] = json!(key.namespace);
    }
    results.truncate(MOST_RESULTS);
    for result in &mut results {
        result["source"] = SOURCE.into();
        result["timestamp"] = json!({"seconds": now.as_second(), "nanos": 0});
        result["resources"] = json!([scope]);
    }
    json!({
        "apiVersion": "wgpolicyk8s.io/v1alpha2",
        "kind": kind,
        "metadata": metadata,
        "scope": scope,
        "summary": summary,
        "results": results,
    })
}

fn result(found: &Diagnostic) -> Value {
    let outcome = match found.severity {
        Severity::Error => "fail",
        // In this API, `error` is a policy that could not be evaluated.
        _ if found.rule.id == UNCHECKED.id => "error",
        _ => "warn",
    };
    let severity = match found.impact {
        Impact::Broken => "high",
        Impact::Misbehaves => "medium",
        Impact::Deprecated | Impact::Advice => "low",
    };
    json!({
        "policy": found.rule.id,
        "rule": found.rule.id,
        "category": found.impact.name(),
        "result": outcome,
        "severity": severity,
        "message": found.message,
        "properties": {"path": found.path, "help": found.help},
    })
}

/// The same in every run, so that applying the output again replaces it.
fn name(key: &Key) -> String {
    let name = format!(
        "{SOURCE}-{}-{}",
        key.kind.name().to_ascii_lowercase(),
        key.name
    );
    if name.len() <= LONGEST_NAME {
        return name;
    }
    let hash = format!("-{:016x}", fingerprint(&name));
    let (start, _) = name.split_at(name.floor_char_boundary(LONGEST_NAME - hash.len()));
    format!("{}{hash}", start.trim_end_matches('.'))
}
