//! Reads past the cache. Their number at once is bounded, and requests share those that are equal.

use std::{collections::HashMap, sync::Arc, time::Duration};

use http::StatusCode;
use kube::api::{ListParams, Request};
use parking_lot::Mutex;
use prometheus_client::{
    metrics::{counter::Counter, family::Family},
    registry::Registry,
};
use tokio::{
    sync::{Semaphore, watch},
    time::timeout,
};
use zeroize::Zeroizing;

use super::{Cluster, SecretAccess, api::Failure, cache::Collection};
use crate::engine::{
    model::{Key, Kind, Object, Text},
    world::UnknownReason,
};

/// The rate is left to the API server's priority and fairness: a 429 is tried again.
const CONNECTIONS: usize = 64;
/// How long a read waits for an equal one to end, while more requests join it.
const LONGEST_GATHERING: Duration = Duration::from_millis(500);
/// A read that nobody can still be waiting for gives up its connection.
const LONGEST_READ: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    Object(Key),
    Metadata(Key),
    /// With a label selector, or with none.
    List(Collection, Option<&'static str>),
    /// Its answer holds no object: it brings the cluster's `Discovery` up to date.
    Discovery,
}

pub type Answer = Result<Arc<[Arc<Object>]>, UnknownReason>;

type Reads = Mutex<HashMap<Query, watch::Receiver<Answer>>>;

pub struct LiveReads {
    connections: Semaphore,
    /// One that starts after a request arrived is as good as that request's own.
    waiting: Reads,
    /// One that started earlier may miss what the request depends on.
    running: Reads,
    outcomes: Family<[(&'static str, &'static str); 1], Counter>,
}

impl Default for LiveReads {
    fn default() -> Self {
        Self {
            connections: Semaphore::new(CONNECTIONS),
            waiting: Mutex::default(),
            running: Mutex::default(),
            outcomes: Family::default(),
        }
    }
}

impl LiveReads {
    pub fn register(&self, registry: &mut Registry) {
        let help = "Reads from the API server past the caches";
        registry.register("live_reads", help, self.outcomes.clone());
    }

    /// Makes one call when a connection is free. A 404 is `Ok(None)`.
    async fn call<T>(
        &self,
        call: impl Future<Output = Result<T, Failure>>,
    ) -> Result<Option<T>, UnknownReason> {
        let _connection = self.connections.acquire().await;
        self.counted(call).await
    }

    async fn shared(
        &self,
        query: &Query,
        requests: watch::Sender<Answer>,
        read: impl Future<Output = Result<Vec<Arc<Object>>, Failure>>,
    ) {
        let earlier = self.running.lock().get(query).cloned();
        if let Some(mut earlier) = earlier {
            drop(timeout(LONGEST_GATHERING, earlier.changed()).await);
        }
        let _connection = self.connections.acquire().await;
        self.waiting.lock().remove(query);
        if requests.is_closed() {
            return self.count("throttled");
        }
        (self.running.lock()).insert(query.clone(), requests.subscribe());
        let found = self.counted(read).await;
        self.running.lock().remove(query);
        drop(requests.send(found.map(|objects| objects.unwrap_or_default().into())));
    }

    async fn counted<T>(
        &self,
        call: impl Future<Output = Result<T, Failure>>,
    ) -> Result<Option<T>, UnknownReason> {
        let outcome = timeout(LONGEST_READ, call).await;
        let (label, answer) = match outcome.unwrap_or(Err(Failure::TimedOut)) {
            Ok(found) => ("found", Ok(Some(found))),
            Err(Failure::Status(StatusCode::NOT_FOUND)) => ("absent", Ok(None)),
            Err(Failure::Status(StatusCode::FORBIDDEN)) => {
                ("forbidden", Err(UnknownReason::Forbidden))
            }
            Err(failure) => {
                tracing::debug!(%failure, "a live read failed");
                ("failed", Err(UnknownReason::Unavailable))
            }
        };
        self.count(label);
        answer
    }

    fn count(&self, outcome: &'static str) {
        self.outcomes.get_or_create(&[("outcome", outcome)]).inc();
    }
}

impl Cluster {
    /// The answer of a read that starts no earlier than this call.
    pub(super) fn ask(self: &Arc<Self>, query: &Query) -> impl Future<Output = Answer> + use<> {
        let start = || {
            let (cluster, query) = (self.clone(), query.clone());
            let (requests, answer) = watch::channel(Err(UnknownReason::Unavailable));
            tokio::spawn(async move {
                let read = cluster.read(&query);
                cluster.live.shared(&query, requests, read).await;
            });
            answer
        };
        let mut waiting = self.live.waiting.lock();
        let mut answer = waiting.entry(query.clone()).or_insert_with(start).clone();
        async move {
            drop(answer.changed().await);
            answer.borrow().clone()
        }
    }

    async fn read(self: &Arc<Self>, query: &Query) -> Result<Vec<Arc<Object>>, Failure> {
        match query {
            Query::Object(key) => {
                let resource = self.discovery.resource(&self.api, &key.kind).await?;
                let object = Arc::new(self.api.get(&resource, key).await?);
                self.notice(&key.kind);
                match (&key.kind, self.watches.get()) {
                    (Kind::Secret | Kind::ConfigMap, _) => self.cache.write().fill(&object),
                    (Kind::Other(_), Some(watches))
                        if resource.scalable && !self.is_producer(&key.kind) =>
                    {
                        watches.add_target(self, &key.kind)
                    }
                    _ => {}
                }
                Ok(vec![object])
            }
            Query::Metadata(key) => {
                let resource = self.discovery.resource(&self.api, &key.kind).await?;
                Ok(vec![Arc::new(self.api.get_metadata(&resource, key).await?)])
            }
            Query::List(Collection { kind, namespace }, labels) => {
                let resource = self.discovery.resource(&self.api, kind).await?;
                let params = ListParams {
                    label_selector: labels.map(String::from),
                    ..ListParams::default()
                };
                let share = |object| self.cache.read().share(object);
                let listing = self.api.list(&resource, namespace.as_ref(), params, share);
                Ok(listing.await?.objects)
            }
            Query::Discovery => self.discovery.refresh(&self.api).await.map(|()| Vec::new()),
        }
    }
}

/// Reads that no rule makes. They share the limits of those that rules do.
impl Cluster {
    /// The metadata of the Secrets with these labels, as they are now.
    pub async fn list_secrets(self: &Arc<Self>, namespace: Text, labels: &'static str) -> Answer {
        if self.secret_access == SecretAccess::None {
            return Err(UnknownReason::Forbidden);
        }
        let (kind, namespace) = (Kind::Secret, Some(namespace));
        let query = Query::List(Collection { kind, namespace }, Some(labels));
        self.ask(&query).await
    }

    pub async fn get_metadata(
        self: &Arc<Self>,
        key: Key,
    ) -> Result<Option<Arc<Object>>, UnknownReason> {
        Ok(self.ask(&Query::Metadata(key)).await?.first().cloned())
    }

    pub async fn get_json(&self, key: &Key) -> Option<Zeroizing<Vec<u8>>> {
        let resource = self.discovery.known(&key.kind)?;
        let get = self.api.get_json(&resource, key, Request::get);
        self.live.call(get).await.ok()?
    }

    pub async fn call<T>(&self, call: impl Future<Output = kube::Result<T>>) -> Option<T> {
        let call = async { call.await.map_err(Failure::from) };
        self.live.call(call).await.ok()?
    }

    /// What RBAC calls a kind.
    pub fn plural(&self, kind: &Kind) -> Option<Text> {
        Some(self.discovery.known(kind)?.plural)
    }
}
