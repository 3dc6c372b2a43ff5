//! What the monitor shows in metrics.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    time::Duration,
};

use prometheus_client::{
    metrics::{family::Family, gauge::Gauge},
    registry::Registry,
};

use super::health::Health;
use crate::engine::{finding::Finding, model::Key};

pub struct Gauges {
    broken: Counts,
    findings: Counts,
    installation: Family<Labels, Gauge>,
    said: HashSet<Labels>,
    pub complete: Gauge,
}

impl Gauges {
    pub fn new(registry: &mut Registry) -> Self {
        let gauges = Self {
            broken: Counts::by("rule"),
            findings: Counts::by("impact"),
            installation: Family::default(),
            said: HashSet::new(),
            complete: Gauge::default(),
        };
        let help = "Stored objects that KEDA has been unable to scale for the grace period";
        registry.register("broken_objects", help, gauges.broken.family.clone());
        let help = "Findings on stored objects, by what is at stake";
        registry.register("stored_findings", help, gauges.findings.family.clone());
        let help = "Findings on KEDA's installation, such as a vulnerability or a version newer than the catalog";
        registry.register("installation_findings", help, gauges.installation.clone());
        let help = "Whether every stored object has been judged since this replica started";
        registry.register("first_pass_complete", help, gauges.complete.clone());
        gauges
    }

    /// Logs each finding when it first appears.
    pub fn show_installation(&mut self, findings: impl Iterator<Item = Finding>) {
        let before = std::mem::take(&mut self.said);
        for finding in findings {
            let labels = [
                ("rule", finding.rule.id.into()),
                ("subject", finding.subject),
            ];
            self.installation.get_or_create(&labels).set(1);
            if self.said.insert(labels.clone()) && !before.contains(&labels) {
                tracing::warn!(
                    rule = finding.rule.id,
                    help = finding.help,
                    "{}",
                    finding.message
                );
            }
        }
        for labels in before.difference(&self.said) {
            self.installation.remove(labels);
        }
    }

    pub fn show(&mut self, objects: &BTreeMap<Key, Health>, grace_period: Duration) {
        self.broken.set(objects.iter().flat_map(|(key, health)| {
            let broken = health.broken_for(grace_period).into_iter();
            broken
                .flat_map(|broken| &broken.rules)
                .map(move |rule| (key, *rule))
        }));
        self.findings.set(objects.iter().flat_map(|(key, health)| {
            health
                .impacts
                .iter()
                .map(move |impact| (key, impact.name()))
        }));
    }
}

type Labels = [(&'static str, String); 2];

/// A gauge by namespace and one more label.
struct Counts {
    label: &'static str,
    family: Family<Labels, Gauge>,
    shown: HashMap<Labels, i64>,
}

impl Counts {
    fn by(label: &'static str) -> Self {
        Self {
            label,
            family: Family::default(),
            shown: HashMap::new(),
        }
    }

    /// Changes series in place, so that a scrape never sees a gap.
    fn set<'a>(&mut self, items: impl Iterator<Item = (&'a Key, &'static str)>) {
        let mut counts = HashMap::new();
        for (key, value) in items {
            *counts.entry((key.namespace.as_str(), value)).or_default() += 1;
        }
        let before = std::mem::take(&mut self.shown);
        for ((namespace, value), count) in counts {
            let labels = [("namespace", namespace.into()), (self.label, value.into())];
            self.family.get_or_create(&labels).set(count);
            self.shown.insert(labels, count);
        }
        for labels in before.keys().filter(|old| !self.shown.contains_key(*old)) {
            self.family.remove(labels);
        }
    }
}
