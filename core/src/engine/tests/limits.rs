//! What one object may cost, and what a panic takes with it.

use std::{cell::Cell, sync::Arc};

use super::*;
use crate::engine::{
    Engine,
    finding::Finding,
    index::Index,
    limits,
    model::{Key, Kind, Object, Relation, TargetRef, Text},
    testing::{TRIGGER, authentication, objects, scaled_job},
    world::{Files, Lookup, Related, UnknownReason, World},
};

/// Files that panic on a lookup of one kind, and are overdue after some lookups.
struct Troubled<'a> {
    files: Files<'a>,
    panics_on: Option<Kind>,
    lookups_left: Cell<usize>,
}

impl World for Troubled<'_> {
    fn get(&self, key: &Key) -> Lookup<Arc<Object>> {
        assert_ne!(Some(&key.kind), self.panics_on.as_ref());
        self.lookups_left.update(|left| left.saturating_sub(1));
        self.files.get(key)
    }

    fn related(&self, relation: &Relation) -> Related {
        self.files.related(relation)
    }

    fn neighbours(&self, key: &Key) -> Vec<Text> {
        self.files.neighbours(key)
    }

    fn is_scalable(&self, target: &TargetRef) -> Lookup<bool> {
        self.files.is_scalable(target)
    }

    fn is_overdue(&self) -> bool {
        self.lookups_left.get() == 0
    }
}

fn troubled(panics_on: Option<Kind>, lookups: usize) -> Vec<(&'static str, Option<UnknownReason>)> {
    let objects = objects(
        &(deployment("containers: [{name: a}]") + &scaled_object("triggers: [{type: nope}]")),
    );
    let index: Index = objects.iter().cloned().collect();
    let files = Files {
        index: &index,
        complete: true,
    };
    let world = Troubled {
        files,
        panics_on,
        lookups_left: lookups.into(),
    };
    let findings = Engine::default().judge(&objects[1], &world).findings;
    findings
        .iter()
        .map(|finding| (finding.rule.id, finding.unchecked_for))
        .collect()
}

#[test]
fn a_panic_costs_only_the_rule_that_has_it() {
    let (error, panic) = (
        ("unknown-trigger-type", None),
        ("unchecked", Some(UnknownReason::Panicked)),
    );
    assert_eq!(troubled(None, 99), [error]);
    assert_eq!(troubled(Some(Kind::ApiService), 99), [error, panic]);
    // Every rule needs the target, so none may go on as if there were none.
    assert_eq!(troubled(Some(Kind::Deployment), 99), [panic]);
}

#[test]
fn a_judgement_that_is_overdue_says_only_that() {
    assert_eq!(
        troubled(None, 1),
        [("unchecked", Some(UnknownReason::OutOfTime))]
    );
}

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(", ")
}

fn says_too_large(findings: &[Finding]) -> bool {
    findings
        .iter()
        .any(|finding| finding.unchecked_for == Some(UnknownReason::TooLarge))
}

#[test]
fn errors_outlast_the_limit_on_findings() {
    let unread = repeated(1500, |number| format!("key{number}: a"));
    let spec = format!(
        "triggers: [{{type: cron, metadata: {{{unread}}}}}], minReplicaCount: 9, maxReplicaCount: 1"
    );
    let findings = findings(&scaled_object(&spec), None);
    assert!(findings.len() <= limits::FINDINGS + 1 && says_too_large(&findings));
    assert!(
        findings
            .iter()
            .any(|finding| finding.rule.id == "invalid-replica-counts")
    );
}

#[test]
fn what_lies_past_the_limit_on_references_is_unchecked_and_no_error() {
    let bindings = repeated(4000, |number| format!("{{parameter: p{number}}}"));
    let large = |number| {
        authentication(&format!(
            "hashiCorpVault: {{authentication: token, secrets: [{bindings}]}}"
        ))
        .replace("name: auth", &format!("name: a{number}"))
    };
    let triggers = repeated(6, |number| {
        format!("{{{TRIGGER}, authenticationRef: {{name: a{number}}}}}")
    });
    let yaml = String::from_iter((0..6).map(large))
        + &scaled_job("name: a", &format!("triggers: [{triggers}]"));
    let findings = findings(&yaml, None);
    assert!(says_too_large(&findings) && !findings.iter().any(Finding::is_error));
}
