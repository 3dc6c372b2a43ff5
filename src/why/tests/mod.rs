//! From state to causes, on plain data. Each test changes a healthy scene.

mod failures;
mod hpa;
mod incidents;
mod keda;
mod pods;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    Diagnosis, diagnose, manual,
    state::{Jobs, Scaled, State, Workload},
};
use crate::cluster::Event;
use crate::engine::{
    model::{Key, Kind},
    rules, testing,
    version::Version,
    world::Lookup,
};

/// A Wednesday.
const NOW: &str = "2026-03-04T12:00:00Z";

fn parse<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

fn merged(mut base: Value, patch: Value) -> Value {
    json_patch::merge(&mut base, &patch);
    base
}

fn ago(seconds: i64) -> jiff::Timestamp {
    NOW.parse::<jiff::Timestamp>().unwrap() - jiff::SignedDuration::from_secs(seconds)
}

/// From `Type=Status Reason message`.
fn conditions(lines: &[&str]) -> Value {
    let parsed = lines.iter().map(|line| {
        let (name, rest) = line.split_once('=').unwrap();
        let mut words = rest.splitn(3, ' ').chain(["", ""]);
        json!({"type": name, "status": words.next(), "reason": words.next(), "message": words.next()})
    });
    parsed.collect()
}

fn event(reason: &str, seconds_ago: i64, message: &str) -> Event {
    Event {
        about: "worker".into(),
        reason: reason.into(),
        message: message.into(),
        last_seen: ago(seconds_ago),
        ..Event::default()
    }
}

fn trigger(scaler: &str) -> Value {
    json!({"type": scaler, "metadata": {}})
}

fn external(name: &str, field: &str, value: Value) -> Value {
    json!({"type": "External", "external": {"metric": {"name": name}, field: value}})
}

fn workload(name: &str, replicas: i32) -> Workload {
    Workload {
        key: Key::new(Kind::Deployment, "shop", name),
        desired: replicas,
        existing: Some(replicas),
        ready: Some(replicas),
        conditions: Default::default(),
        pods: Vec::new(),
        events: Vec::new(),
    }
}

/// A ScaledObject with these changes, at 3 of 10 replicas, with 14 messages against 5 a replica.
fn scene(patch: Value) -> State {
    let scaled = json!({
        "metadata": {"creationTimestamp": ago(9000).to_string()},
        "spec": {"scaleTargetRef": {"name": "worker"}, "maxReplicaCount": 10, "triggers": [trigger("rabbitmq")]},
        "status": {"conditions": conditions(&["Ready=True ScaledObjectReady", "Active=True ScalerActive"])},
    });
    let state = State {
        now: ago(0),
        key: Key::new(Kind::ScaledObject, "shop", "worker"),
        scaled: parse::<Scaled>(merged(scaled, patch)),
        version: Version::NEWEST,
        findings: Vec::new(),
        reported: Vec::new(),
        events: Vec::new(),
        operator: Some(workload("keda-operator", 1)),
        producers: Vec::new(),
        hpa: Lookup::Absent,
        metrics: Default::default(),
        has_silent_operator: false,
        target: None,
        jobs: None,
        unchecked: Vec::new(),
    };
    state.running(3, "4667m", &[], json!({}))
}

fn healthy() -> State {
    scene(json!({}))
}

fn with_conditions(lines: &[&str]) -> State {
    scene(json!({"status": {"conditions": conditions(lines)}}))
}

fn scaled_job(patch: Value) -> State {
    let mut state = scene(merged(json!({"spec": {"scaleTargetRef": null}}), patch));
    state.key.kind = Kind::ScaledJob;
    (state.hpa, state.target, state.jobs) = (Lookup::Absent, None, Some(Jobs::default()));
    state
}

impl State {
    /// Sets the count, and the HPA with its average and conditions.
    fn running(mut self, replicas: i32, average: &str, lines: &[&str], patch: Value) -> Self {
        let target = json!({"type": "AverageValue", "averageValue": "5"});
        let hpa = json!({
            "spec": {"metrics": [external("s0-rabbitmq", "target", target)]},
            "status": {
                "currentReplicas": replicas,
                "desiredReplicas": replicas,
                "conditions": conditions(lines),
                "currentMetrics": [external("s0-rabbitmq", "current", json!({"averageValue": average}))],
            },
        });
        self.hpa = Lookup::Found(parse(merged(hpa, patch)));
        self.target = Some(workload("worker", replicas));
        self
    }

    fn at_zero(self) -> Self {
        self.running(0, "0", &["ScalingActive=False ScalingDisabled"], json!({}))
    }

    fn with_events(mut self, events: impl IntoIterator<Item = Event>) -> Self {
        self.events.extend(events);
        self
    }

    /// Adds what the rules find in these manifests.
    fn judged(mut self, yaml: &[String]) -> Self {
        self.findings = testing::findings(&yaml.concat(), Some("2.20"));
        self.reported = self.findings.clone();
        self
    }

    /// Asserts the ids of the causes, then of the notes. Each must be one that `explain` knows.
    #[track_caller]
    fn gives(&self, causes: &[&str], notes: &[&str]) -> Diagnosis {
        let diagnosis = diagnose(self);
        let ids = [&diagnosis.causes, &diagnosis.notes]
            .map(|list| Vec::from_iter(list.iter().map(|cause| &*cause.rule)));
        assert_eq!(ids, [causes, notes], "{diagnosis}");
        for id in ids.concat() {
            let is_explained =
                rules::all().any(|rule| rule.id == id) || manual::explanation(id).is_some();
            assert!(is_explained, "`explain` lacks {id}");
        }
        diagnosis
    }
}

impl Diagnosis {
    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.to_string().contains(text), "no {text:?} in:\n{self}");
        self
    }
}
