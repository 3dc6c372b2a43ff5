//! Keeps judging stored objects: what was let through, and what has broken since.

mod events;
mod follow_up;
mod gauges;
mod health;
mod polls;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};

use futures::{StreamExt, stream};
use prometheus_client::registry::Registry;

pub use self::follow_up::FollowUps;
use self::{
    events::Notice,
    gauges::Gauges,
    health::{Check, Health},
    polls::Polls,
};
use crate::{
    cluster::{Budget, Cluster, View},
    config::Config,
    engine::model::{Key, Object},
};

const BUDGET: Budget = Budget {
    time: Duration::from_secs(20),
    time_for_reads: Duration::from_secs(10),
    reads: 128,
};
/// Few enough to leave most connections to admission requests.
const OBJECTS_AT_ONCE: usize = 8;
/// Gauges and Events follow after this many objects.
const BATCH: usize = 200;
/// Those past it wait for the next pass.
const MOST_EVENTS_A_PASS: usize = 100;
/// What an Event that cannot be recorded counts as, so that a pass soon stops trying.
const FAILED_EVENT: usize = 25;

pub struct Monitor {
    cluster: Arc<Cluster>,
    config: Arc<Config>,
    grace_period: Duration,
    /// Of the objects that have findings, or have had an Event.
    health: BTreeMap<Key, Health>,
    gauges: Gauges,
    polls: Polls,
    follow_ups: Arc<FollowUps>,
}

impl Monitor {
    pub fn new(
        cluster: &Arc<Cluster>,
        config: &Arc<Config>,
        grace_period: Duration,
        registry: &mut Registry,
    ) -> Self {
        Self {
            cluster: cluster.clone(),
            config: config.clone(),
            grace_period,
            health: BTreeMap::new(),
            gauges: Gauges::new(registry),
            polls: Polls::default(),
            follow_ups: Arc::default(),
        }
    }

    pub async fn run(mut self) {
        let interval =
            (self.grace_period / 4).clamp(Duration::from_millis(250), Duration::from_secs(30));
        loop {
            self.rest(interval).await;
            if self.cluster.is_synced() {
                let started = Instant::now();
                self.pass().await;
                // Where nothing is cached, a pass is all live reads, and must not run without end.
                self.rest((started.elapsed() * 2).min(Duration::from_secs(300)))
                    .await;
            }
        }
    }

    async fn pass(&mut self) {
        let judge = |view: &View| self.config.engine.judge_installation(view);
        let of_installation = View::new(&self.cluster, BUDGET).settle(judge).await;
        let findings = of_installation.into_iter().map(|(_, finding)| finding);
        self.gauges
            .show_installation(self.config.policy.leveled(findings.collect()));

        let mut objects = self.cluster.keda_objects();
        objects.retain(|object| !object.terminating);
        let stored: HashSet<_> = objects.iter().map(|object| &object.key).collect();
        self.health.retain(|key, _| stored.contains(key));
        drop(stored);
        self.polls.update(&self.cluster, &objects, BUDGET).await;

        let mut events_left = MOST_EVENTS_A_PASS;
        self.gauges.show(&self.health, self.grace_period);
        for batch in objects.chunks(BATCH) {
            let checks = Vec::from_iter(batch.iter().map(|object| self.check(object)));
            let checks: Vec<_> = stream::iter(checks)
                .buffered(OBJECTS_AT_ONCE)
                .collect()
                .await;
            for (object, check) in batch.iter().zip(checks) {
                let mut health = self.health.remove(&object.key).unwrap_or_default();
                let was_broken = health.broken.is_some();
                health.update(object, check);
                if !was_broken && health.is_broken_by_another() && self.gauges.complete.get() == 1 {
                    self.follow_ups.add_unless_known(&object.key);
                }
                if !health.is_unremarkable() {
                    self.health.insert(object.key.clone(), health);
                }
            }
            self.gauges.show(&self.health, self.grace_period);
            self.record_events(&mut events_left).await;
        }
        self.gauges.complete.set(1);
    }

    async fn check(&self, object: &Object) -> Check {
        tokio::task::coop::consume_budget().await;
        let mut view = View::new(&self.cluster, BUDGET);
        let judge = |view: &View| Check::new(&self.config, object, view, &self.polls.failures);
        view.settle(judge).await
    }

    async fn record_events(&mut self, left: &mut usize) {
        for (key, health) in &mut self.health {
            let due = health.due_for_event(self.grace_period);
            let notice = match (due, health.reported) {
                _ if *left == 0 => return,
                (None, Some(identity)) if health.broken.is_none() => Notice::fixed(identity),
                (Some(broken), reported) if reported != Some(health.identity(broken)) => {
                    *left -= 1;
                    // An Event is held to the standard of a denial.
                    let judge = |view: &View| {
                        Check::new(&self.config, &broken.object, view, &self.polls.failures)
                    };
                    let check = View::new(&self.cluster, BUDGET).confirm(judge).await;
                    if check.fingerprint() != broken.faults {
                        continue;
                    }
                    *left += 1;
                    Notice::broken(&check.faults, health.identity(broken))
                        .after(health.cause.as_deref())
                }
                _ => continue,
            };
            if events::publish(&self.cluster, key, &notice).await {
                health.note(&notice);
                *left -= 1;
            } else {
                *left = left.saturating_sub(FAILED_EVENT);
            }
        }
    }
}
