//! A second look at an object a minute after it broke, so that its Event comes while the deploy is fresh.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use super::{BUDGET, MOST_EVENTS_A_PASS, Monitor};
use crate::{
    cluster::View,
    engine::{model::Key, world::World},
};

/// Long enough for the rest of a deploy to arrive.
const DELAY: Duration = Duration::from_secs(60);
const TICK: Duration = Duration::from_secs(1);
/// Any others wait for the grace period.
const MOST_WAITING: usize = 10_000;

/// The objects to look at again, each with when and how it broke.
#[derive(Default)]
pub struct FollowUps(Mutex<HashMap<Key, (Instant, String)>>);

impl FollowUps {
    /// `cause` is a sentence for the Event.
    pub fn add(&self, key: &Key, cause: String) {
        let mut waiting = self.0.lock();
        if waiting.len() < MOST_WAITING {
            waiting.insert(key.clone(), (Instant::now(), cause));
        }
    }

    /// For what a pass has found. The webhook knows the cause better, if it saw the change.
    pub(super) fn add_unless_known(&self, key: &Key) {
        if !self.0.lock().contains_key(key) {
            self.add(key, String::new());
        }
    }

    fn take_due(&self, delay: Duration) -> Vec<(Key, String)> {
        let mut waiting = self.0.lock();
        let due = waiting.extract_if(|_, (since, _)| since.elapsed() >= delay);
        let due = due.take(MOST_EVENTS_A_PASS);
        due.map(|(key, (_, cause))| (key, cause)).collect()
    }
}

impl Monitor {
    pub fn follow_ups(&self) -> Arc<FollowUps> {
        self.follow_ups.clone()
    }

    /// Waits between two passes, and follows up meanwhile.
    pub(super) async fn rest(&mut self, time: Duration) {
        let end = Instant::now() + time;
        while Instant::now() < end {
            sleep_until(end.min(Instant::now() + TICK)).await;
            self.follow_up().await;
        }
    }

    async fn follow_up(&mut self) {
        let due = self.follow_ups.take_due(DELAY.min(self.grace_period));
        if due.is_empty() {
            return;
        }
        for (key, cause) in due {
            let stored = View::new(&self.cluster, BUDGET).get(&key).found();
            let Some(object) = stored.filter(|object| !object.terminating && !object.is_probe())
            else {
                continue;
            };
            let check = self.check(&object).await;
            let health = self.health.entry(key).or_default();
            health.update(&object, check);
            if health.broken.is_some() {
                health.cause = Some(cause.into());
            }
        }
        self.record_events(&mut { MOST_EVENTS_A_PASS }).await;
    }
}
