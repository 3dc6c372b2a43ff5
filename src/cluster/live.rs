//! Reads past the cache, at a pace that the API server will not notice.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use http::StatusCode;
use parking_lot::Mutex;
use prometheus_client::{
    metrics::{counter::Counter, family::Family},
    registry::Registry,
};
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::Instant,
};

use super::{Cluster, api::Failure, cache::Collection, discovery::Versions};
use crate::engine::{
    model::{Key, Kind, Object},
    world::Doubt,
};

/// 200 reads a second.
const SPACING: Duration = Duration::from_millis(5);
/// How far behind the schedule may fall, which allows a burst of 400.
const BURST: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// A read that nobody can still be waiting for gives up its connection.
const LONGEST_READ: Duration = Duration::from_secs(30);
const CONNECTIONS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    Object(Key),
    List(Collection),
    Versions(Kind),
}

#[derive(Clone)]
pub enum Answer {
    /// None or one, for [`Query::Object`].
    Objects(Arc<[Arc<Object>]>),
    Versions(Versions),
    Unknown(Doubt),
}

pub struct Reader {
    /// When the next read may start; `None` for a command, whose user waits for it anyway.
    schedule: Option<Mutex<Instant>>,
    connections: Semaphore,
    /// Reads that have not started. One that starts after a request arrived is as good as that
    /// request's own, so in a flood many requests share each.
    waiting: Mutex<HashMap<Query, Shared<BoxFuture<'static, Answer>>>>,
    outcomes: Family<[(&'static str, &'static str); 1], Counter>,
}

impl Reader {
    pub fn unpaced() -> Self {
        Self {
            schedule: None,
            connections: Semaphore::new(CONNECTIONS),
            waiting: Mutex::default(),
            outcomes: Family::default(),
        }
    }

    pub fn paced(registry: &mut Registry) -> Self {
        let reader = Self {
            schedule: Some(Mutex::new(Instant::now())),
            ..Self::unpaced()
        };
        registry.register(
            "live_reads",
            "Reads from the API server past the caches",
            reader.outcomes.clone(),
        );
        reader
    }

    /// Makes one call when its turn comes. A 404 is `Ok(None)`.
    pub async fn call<T>(
        &self,
        call: impl Future<Output = Result<T, Failure>>,
    ) -> Result<Option<T>, Doubt> {
        let _turn = self.turn().await?;
        self.counted(call).await
    }

    async fn turn(&self) -> Result<SemaphorePermit<'_>, Doubt> {
        let permit = async {
            if let Some(start) = self.reserve()? {
                tokio::time::sleep_until(start).await;
            }
            match self.schedule {
                Some(_) => tokio::time::timeout(LONGEST_WAIT, self.connections.acquire())
                    .await
                    .ok()?
                    .ok(),
                None => self.connections.acquire().await.ok(),
            }
        };
        permit
            .await
            .ok_or(Doubt::TooManyReads)
            .inspect_err(|_| self.count("throttled"))
    }

    /// When to start, if not at once; `None` if that is too far off.
    fn reserve(&self) -> Option<Option<Instant>> {
        let Some(schedule) = &self.schedule else {
            return Some(None);
        };
        let (mut next, now) = (schedule.lock(), Instant::now());
        let start = now
            .checked_sub(BURST)
            .map_or(*next, |earliest| earliest.max(*next));
        (start <= now + LONGEST_WAIT).then(|| {
            *next = start + SPACING;
            (start > now).then_some(start)
        })
    }

    async fn counted<T>(
        &self,
        call: impl Future<Output = Result<T, Failure>>,
    ) -> Result<Option<T>, Doubt> {
        let (label, outcome) = match tokio::time::timeout(LONGEST_READ, call)
            .await
            .unwrap_or(Err(Failure::TimedOut))
        {
            Ok(found) => ("found", Ok(Some(found))),
            Err(failure) if failure.is(StatusCode::NOT_FOUND) => ("absent", Ok(None)),
            Err(failure) if failure.is(StatusCode::FORBIDDEN) => {
                ("forbidden", Err(Doubt::Forbidden))
            }
            Err(failure) => {
                tracing::debug!(%failure, "a live read failed");
                ("failed", Err(failure.doubt()))
            }
        };
        self.count(label);
        outcome
    }

    fn count(&self, outcome: &'static str) {
        self.outcomes.get_or_create(&[("outcome", outcome)]).inc();
    }
}

impl Cluster {
    /// The answer of a read that starts no earlier than this call.
    pub(super) fn ask(self: &Arc<Self>, query: Query) -> impl Future<Output = Answer> + use<> {
        let mut waiting = self.reader.waiting.lock();
        let start = || {
            let (cluster, query) = (self.clone(), query.clone());
            let task = tokio::spawn(async move {
                let turn = cluster.reader.turn().await;
                cluster.reader.waiting.lock().remove(&query);
                let _turn = turn?;
                cluster.reader.counted(cluster.read(&query)).await
            });
            let answer = |outcome: Result<Result<Option<Answer>, Doubt>, _>| match outcome
                .unwrap_or(Err(Doubt::Unavailable))
            {
                Ok(found) => found.unwrap_or(Answer::Objects(Arc::default())),
                Err(doubt) => Answer::Unknown(doubt),
            };
            task.map(answer).boxed().shared()
        };
        waiting.entry(query.clone()).or_insert_with(start).clone()
    }

    async fn read(self: &Arc<Self>, query: &Query) -> Result<Answer, Failure> {
        match query {
            Query::Object(key) => {
                let resource = self.discovery.resource(&self.api, &key.kind).await?;
                let object = Arc::new(self.api.get(&resource, &key.namespace, &key.name).await?);
                self.notice(&key.kind);
                match (&key.kind, self.watches.get()) {
                    (Kind::Secret | Kind::ConfigMap, _) => self.cache.write().fill(&object),
                    (Kind::Other(_), Some(watches)) if resource.scalable => {
                        watches.add_target(self, &key.kind)
                    }
                    _ => {}
                }
                Ok(Answer::Objects([object].into()))
            }
            Query::List(collection) => {
                let resource = self.discovery.resource(&self.api, &collection.kind).await?;
                let share = |object| self.cache.read().share(object);
                let listing = self
                    .api
                    .list(&resource, collection.namespace.as_ref(), None, share)
                    .await?;
                self.notice(&collection.kind);
                Ok(Answer::Objects(listing.objects.into()))
            }
            Query::Versions(kind) => self
                .discovery
                .discover(&self.api, kind)
                .await
                .map(Answer::Versions),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_burst_passes_then_reads_are_spaced_then_refused() {
        let reader = Reader::paced(&mut Registry::default());
        tokio::time::advance(Duration::from_secs(60)).await;
        let starts: Vec<_> = (0..1000).map(|_| reader.reserve()).collect();
        let count = |wanted: fn(&Option<Option<Instant>>) -> bool| {
            starts.iter().filter(|start| wanted(start)).count()
        };
        assert_eq!(
            [
                count(|s| *s == Some(None)),
                count(|s| matches!(s, Some(Some(_)))),
                count(Option::is_none)
            ],
            [401, 400, 199]
        );
    }
}
