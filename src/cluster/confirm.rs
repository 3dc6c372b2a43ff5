//! A cache can lag, so nothing is refused on its word alone.
//!
//! To read again all that rules looked up would be wasteful. An unknown answer never supports an
//! error, so an error that stands with one answer hidden stands whatever that answer is. Only the
//! answers that cannot be hidden are read live.

use std::collections::HashSet;

use super::view::{Asked, Judge, View};
use crate::engine::{
    finding::Finding,
    model::{Key, Kind, fingerprint},
};

/// Each takes another run of the rules. Past this many, or if a run is slow, all are read live.
const MOST_HIDDEN: usize = 32;

/// The result of a judgement.
pub trait Outcome {
    /// The findings that must not come from a stale cache.
    fn faults(&self) -> impl Iterator<Item = &Finding>;

    /// The objects whose absence is worth a read, even where it gives no fault.
    fn dependencies(&self) -> impl Iterator<Item = &Key>;
}

impl View {
    /// As [`Self::settle`], with all that the outcome's faults depend on read live.
    pub async fn confirm<T: Outcome>(&mut self, judge: impl Judge<T>) -> T {
        loop {
            let (outcome, cached) = self.noting_cached(&judge).await;
            if self.is_settled() {
                let mut doubted = self.evidence(identity(&outcome), cached, &judge).await;
                let absent = outcome
                    .dependencies()
                    .filter(|key| self.is_cached_as_absent(key));
                doubted.extend(absent.cloned().map(Asked::Object));
                if doubted.is_empty() {
                    return outcome;
                }
                doubted.into_iter().for_each(|one| self.distrust(one));
            }
            drop(outcome);
            Box::pin(self.read_wanted()).await;
        }
    }

    /// Those of the cache's answers that the faults depend on.
    async fn evidence<T: Outcome>(
        &mut self,
        faults: Option<u64>,
        cached: Vec<Asked>,
        judge: &impl Judge<T>,
    ) -> Vec<Asked> {
        if faults.is_none() {
            return Vec::new();
        }
        let mut seen = HashSet::new();
        let cached = Vec::from_iter(cached.into_iter().filter(|one| seen.insert(one.clone())));
        if cached.len() > MOST_HIDDEN || self.is_slow() {
            return cached;
        }
        let (mut hidden, mut evidence) = (Vec::new(), Vec::new());
        for question in cached {
            // An unknown mode is taken to be the default one, so hiding it would prove nothing.
            let is_mode = matches!(&question, Asked::Object(key) if key.kind == Kind::Namespace);
            hidden.push(question);
            if is_mode || identity(&self.hiding(&hidden, judge).await) != faults {
                evidence.extend(hidden.pop());
            }
        }
        evidence
    }
}

/// `None` if it has no faults.
fn identity(outcome: &impl Outcome) -> Option<u64> {
    let faults = outcome
        .faults()
        .map(|fault| (fault.rule.id, &fault.subject));
    Some(Vec::from_iter(faults))
        .filter(|faults| !faults.is_empty())
        .map(fingerprint)
}
