//! Why failing triggers fail. Only Events say, and a list of them is costly for the API server.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{
    cluster::{Budget, Cluster, Inspector, View},
    engine::{
        model::{Key, Object, Reader},
        reported::{self, PollFailures},
    },
};

/// Unless another object starts to fail, the Events are listed this seldom.
const KEPT_FOR: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct Polls {
    pub failures: PollFailures,
    asked_about: HashSet<Key>,
    asked_at: Option<Instant>,
}

impl Polls {
    pub async fn update(
        &mut self,
        cluster: &Arc<Cluster>,
        objects: &[Arc<Object>],
        budget: Budget,
    ) {
        let mut failing = Vec::new();
        for object in objects {
            tokio::task::coop::consume_budget().await;
            let needs_events = |view: &View| reported::needs_events(object, view);
            if View::new(cluster, budget).peek(needs_events).await {
                failing.push(&object.key);
            }
        }
        let is_fresh = self.asked_at.is_some_and(|at| at.elapsed() < KEPT_FOR);
        if !(is_fresh && failing.iter().all(|key| self.asked_about.contains(key))) {
            let inspector = Inspector::new(cluster.client().clone(), Reader::default());
            self.failures = inspector.poll_failures(&failing).await;
            self.asked_at = Some(Instant::now());
        }
        self.asked_about = failing.into_iter().cloned().collect();
    }
}
