//! What the webhook counts and logs. Every label comes from a fixed set.

use std::time::Duration;

use kube::core::admission::Operation;
use prometheus_client::{
    metrics::{counter::Counter, family::Family, histogram::Histogram},
    registry::{Registry, Unit},
};
use tracing::info;

use super::{message, request::Request, verdict::Verdict};
use crate::{
    cluster::View,
    engine::{
        model::Kind,
        policy::{Action, Decision, Waiver},
    },
    sorted::distinct,
};

type Counters<const LABELS: usize> = Family<[(&'static str, &'static str); LABELS], Counter>;

/// Why a request was admitted unchecked.
const API_SERVER: [(&str, &str); 1] = [("cause", "api-server")];
const OTHER: [(&str, &str); 1] = [("cause", "other")];

static KINDS: [Kind; 4] = Kind::KEDA;
static DEPENDENCIES: [Kind; 5] = [
    Kind::Secret,
    Kind::ConfigMap,
    Kind::Deployment,
    Kind::StatefulSet,
    Kind::Hpa,
];
const SECONDS: [f64; 11] = [
    0.0001, 0.0005, 0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1.0, 2.5, 5.0,
];

pub struct Metrics {
    requests: Counters<3>,
    findings: Counters<2>,
    unchecked: Counters<1>,
    duration: Histogram,
}

impl Metrics {
    pub fn new(registry: &mut Registry) -> Self {
        let metrics = Self {
            requests: Family::default(),
            findings: Family::default(),
            unchecked: Family::default(),
            duration: Histogram::new(SECONDS),
        };
        let registry = registry.sub_registry_with_prefix("admission");
        let help = "Admission requests by verdict";
        registry.register("requests", help, metrics.requests.clone());
        let help = "Findings by rule, and what became of them";
        registry.register("findings", help, metrics.findings.clone());
        let help = "Requests that were admitted although something could not be checked";
        registry.register("unchecked", help, metrics.unchecked.clone());
        // `increase()` misses a series that starts at 1.
        for cause in [API_SERVER, OTHER] {
            drop(metrics.unchecked.get_or_create(&cause));
        }
        let help = "The time to a verdict";
        registry.register_with_unit("duration", help, Unit::Seconds, metrics.duration.clone());
        metrics
    }

    pub fn record(&self, request: &Request, verdict: &Verdict, view: &View, took: Duration) {
        let kind =
            (KINDS.iter().chain(&DEPENDENCIES)).find(|kind| request.kind.as_ref() == Some(kind));
        let operation = match &request.operation {
            Operation::Create => "CREATE",
            Operation::Update => "UPDATE",
            Operation::Delete => "DELETE",
            Operation::Connect => "other",
        };
        let is_shown = |decision: &Decision| !matches!(decision.action, Action::Silence(_));
        let outcome = match verdict.denies() {
            true => "denied",
            false if verdict.decisions.iter().any(is_shown) => "warned",
            false => "allowed",
        };
        log(request, verdict, Action::Deny, "denied");
        log(
            request,
            verdict,
            Action::Waive(Waiver::WarnMode),
            "would deny",
        );
        if verdict.is_unchecked() {
            let cause = if view.has_failed_reads() {
                API_SERVER
            } else {
                OTHER
            };
            self.unchecked.get_or_create(&cause).inc();
        }
        self.count(kind.map_or("other", Kind::name), operation, outcome);
        for Decision { finding, action } in &verdict.decisions {
            let (rule, action) = (finding.rule.id, message::label(*action));
            let labels = [("rule", rule), ("action", action)];
            self.findings.get_or_create(&labels).inc();
        }
        self.duration.observe(took.as_secs_f64());
    }

    pub fn record_malformed(&self) {
        self.count("other", "other", "malformed");
    }

    pub fn record_stranger(&self) {
        self.count("other", "other", "unverified");
    }

    fn count(&self, kind: &'static str, operation: &'static str, verdict: &'static str) {
        let labels = [
            ("kind", kind),
            ("operation", operation),
            ("verdict", verdict),
        ];
        self.requests.get_or_create(&labels).inc();
    }
}

/// One line for a request that has findings with this action.
fn log(request: &Request, verdict: &Verdict, action: Action, outcome: &str) {
    let rules = distinct(verdict.with(action).map(|error| error.rule.id));
    if let Some(key) = verdict.key.as_ref().filter(|_| !rules.is_empty()) {
        let (namespace, name) = (key.namespace.as_str(), key.name.as_str());
        let (object, rules) = (key.in_full(), rules.join(","));
        let dry_run = request.is_dry_run;
        info!(object, namespace, name, rules, dry_run, "{outcome}");
    }
}
