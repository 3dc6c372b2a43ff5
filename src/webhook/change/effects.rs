//! What a change does to all that depend on it, as far as one request's time and reads go.

use std::cmp::Reverse;

use tokio::time::Instant;

use super::compare::{Change, Effect, Harm, gravity};
use crate::{
    cluster::View,
    engine::{model::Key, policy::Mode, world::UnknownReason},
};

/// How many objects are read live, and may be named.
const MOST_CONFIRMED: usize = 8;
/// How many make their reads together, between two looks at the clock.
const BATCH: usize = 16;

#[derive(Default)]
pub struct Effects {
    /// The gravest first.
    pub harms: Vec<Harm>,
    /// How many of the first stand on live reads.
    pub confirmed: usize,
    /// Why, for each object that may be harmed too.
    pub unchecked: Vec<UnknownReason>,
}

impl Effects {
    pub async fn of(change: &Change<'_>, users: &[Key], view: &mut View) -> Self {
        let mut effects = Self::default();
        effects
            .add(change, users, &mut view.with_half_the_time())
            .await;
        effects
    }

    /// Judges the harmed objects again, now that the rest of their release is known.
    pub async fn repeat(&mut self, change: &Change<'_>, view: &mut View) {
        let users = self.take_from(0);
        self.add(change, &users, &mut view.with_half_the_time())
            .await;
    }

    /// The cache may lack what the same apply has just changed.
    pub async fn confirm(&mut self, change: &Change<'_>, view: &mut View) {
        let mut rest = self.harms.split_off(self.harms.len().min(MOST_CONFIRMED));
        let first = self.take_from(0);
        for user in &first {
            let effect = view.confirm(|view: &View| change.effect_on(user, view));
            self.record(effect.await);
        }
        self.sort();
        self.confirmed = self.harms.len();
        self.harms.append(&mut rest);
        if self.confirmed < first.len() {
            // What was read for those may clear the others too.
            let (users, mut again) = (self.take_from(self.confirmed), Self::default());
            again.add(change, &users, view).await;
            self.harms.append(&mut again.harms);
            self.unchecked.append(&mut again.unchecked);
        }
    }

    async fn add(&mut self, change: &Change<'_>, users: &[Key], view: &mut View) {
        for batch in users.chunks(BATCH) {
            if Instant::now() >= view.deadline() {
                self.unchecked
                    .extend(batch.iter().map(|_| UnknownReason::OutOfTime));
                continue;
            }
            let judge =
                |view: &View| Vec::from_iter(batch.iter().map(|user| change.effect_on(user, view)));
            for effect in view.settle(judge).await {
                self.record(effect);
            }
            tokio::task::yield_now().await;
        }
        self.sort();
    }

    fn record(&mut self, effect: Effect) {
        match effect {
            Effect::None => {}
            Effect::Unchecked(unknown) => self.unchecked.push(unknown),
            Effect::Harm(harm) => self.harms.push(*harm),
        }
    }

    fn sort(&mut self) {
        let order = |harm: &Harm| Reverse((gravity(&harm.fault), harm.mode == Mode::Strict));
        self.harms.sort_by_key(order);
    }

    fn take_from(&mut self, first: usize) -> Vec<Key> {
        self.harms.drain(first..).map(|harm| harm.user).collect()
    }
}
