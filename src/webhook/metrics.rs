//! What the webhook counts. Every label comes from a fixed set.

use std::time::Duration;

use prometheus_client::{
    metrics::{counter::Counter, family::Family, histogram::Histogram},
    registry::{Registry, Unit},
};
use tracing::info;

use super::{
    admit::Verdict,
    message,
    review::{Operation, Review},
};
use crate::engine::{model::Kind, policy::Action};

type Counters<const LABELS: usize> = Family<[(&'static str, &'static str); LABELS], Counter>;

static KINDS: [Kind; 4] = Kind::KEDA;
const SECONDS: [f64; 11] = [
    0.0001, 0.0005, 0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1.0, 2.5, 5.0,
];

pub struct Metrics {
    requests: Counters<3>,
    findings: Counters<2>,
    duration: Histogram,
}

impl Metrics {
    pub fn new(registry: &mut Registry) -> Self {
        let metrics = Self {
            requests: Family::default(),
            findings: Family::default(),
            duration: Histogram::new(SECONDS),
        };
        let registry = registry.sub_registry_with_prefix("admission");
        registry.register(
            "requests",
            "Admission requests by verdict",
            metrics.requests.clone(),
        );
        registry.register(
            "findings",
            "Findings by rule, and what became of them",
            metrics.findings.clone(),
        );
        registry.register_with_unit(
            "duration",
            "The time to a verdict",
            Unit::Seconds,
            metrics.duration.clone(),
        );
        metrics
    }

    pub fn record(&self, review: &Review, verdict: &Verdict, took: Duration) {
        let kind = review.kind();
        let kind = KINDS
            .iter()
            .find(|known| Some(*known) == kind.as_ref())
            .map_or("other", Kind::name);
        let operation = match review.operation {
            Operation::Create => "CREATE",
            Operation::Update => "UPDATE",
            Operation::Delete => "DELETE",
            Operation::Other => "other",
        };
        let warns = verdict
            .decisions
            .iter()
            .any(|decision| !matches!(decision.action, Action::Silence(_)));
        let outcome = match &verdict.key {
            Some(key) if verdict.denies() => {
                let rules = message::audit_annotations(verdict).remove("denied");
                info!(
                    object = key.in_full(),
                    rules,
                    dry_run = review.is_dry_run(),
                    "denied"
                );
                "denied"
            }
            _ if warns => "warned",
            _ => "allowed",
        };
        self.count(kind, operation, outcome);
        for decision in &verdict.decisions {
            self.findings
                .get_or_create(&[
                    ("rule", decision.finding.rule.id),
                    ("action", message::label(decision.action)),
                ])
                .inc();
        }
        self.duration.observe(took.as_secs_f64());
    }

    pub fn record_malformed(&self) {
        self.count("other", "other", "malformed");
    }

    fn count(&self, kind: &'static str, operation: &'static str, verdict: &'static str) {
        self.requests
            .get_or_create(&[
                ("kind", kind),
                ("operation", operation),
                ("verdict", verdict),
            ])
            .inc();
    }
}
