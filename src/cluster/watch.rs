//! Keeps the cache current: list, watch, and list again when the watch has lost its place.

use std::{collections::HashSet, pin::pin, sync::Arc, time::Duration};

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::StreamExt;
use http::StatusCode;
use kube::api::{ListMeta, ListParams, WatchEvent, WatchParams};
use parking_lot::Mutex;
use prometheus_client::{
    metrics::{family::Family, gauge::Gauge},
    registry::Registry,
};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep, timeout};
use tracing::{debug, info, warn};

use super::{
    Cluster, SecretAccess,
    api::{Failure, Resource, in_time},
    cache::{Collection, State},
    scope::Scope,
};
use crate::{
    engine::{model::Kind, world::UnknownReason},
    tasks::Tasks,
};

/// The API server ends each watch after 290 seconds, so one that is silent for this long is dead.
const LONGEST_SILENCE: Duration = Duration::from_secs(305);
const SLOWEST_RETRY: Duration = Duration::from_secs(4);
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_delay(SLOWEST_RETRY)
    .without_max_times()
    .with_jitter();
/// How much longer to wait for an RBAC grant that is missing.
const FORBIDDEN_RETRY: Duration = Duration::from_secs(25);
const MOST_TARGET_KINDS: usize = 32;

pub struct Watches {
    scope: Scope,
    tasks: Tasks,
    target_kinds: Mutex<HashSet<Kind>>,
    synced: Family<[(&'static str, String); 1], Gauge>,
}

impl Watches {
    pub fn new(scope: Scope, tasks: Tasks, registry: &mut Registry) -> Self {
        let synced = Family::default();
        let help = "Whether the cache of a resource is current";
        registry.register("cache_synced", help, synced.clone());
        Self {
            scope,
            tasks,
            target_kinds: Mutex::default(),
            synced,
        }
    }

    pub fn start(&self, cluster: &Arc<Cluster>) {
        let may_watch_secrets = cluster.secret_access == SecretAccess::Watch;
        for kind in cluster
            .standard_kinds()
            .filter(|kind| *kind != Kind::Secret || may_watch_secrets)
        {
            self.spawn(cluster, &kind, State::Starting);
        }
        let cluster = cluster.clone();
        let poll = async move { cluster.discovery.poll(&cluster.api).await };
        self.tasks.spawn("discovery", poll);
    }

    /// Watches a custom kind from the first time that it is a target.
    pub fn add_target(&self, cluster: &Arc<Cluster>, kind: &Kind) {
        let mut kinds = self.target_kinds.lock();
        if kinds.len() < MOST_TARGET_KINDS && kinds.insert(kind.clone()) {
            self.spawn(cluster, kind, State::Failed(UnknownReason::Unavailable));
        }
    }

    fn spawn(&self, cluster: &Arc<Cluster>, kind: &Kind, state: State) {
        for collection in self.scope.collections(kind) {
            cluster.cache.write().set_state(&collection, state);
            let watch = Watch {
                cluster: cluster.clone(),
                collection,
                state,
                position: None,
                has_listed: false,
            };
            self.tasks.spawn(format!("the {kind} watch"), watch.run());
        }
    }
}

struct Watch {
    cluster: Arc<Cluster>,
    collection: Collection,
    state: State,
    /// The resource and its version that the cache stands at, if a watch can go on from there.
    position: Option<(Resource, String)>,
    /// Whether a list has been tried.
    has_listed: bool,
}

#[derive(Deserialize)]
struct Versioned {
    metadata: ListMeta,
}

impl Watch {
    async fn run(mut self) {
        let mut backoff = BACKOFF.build();
        loop {
            let started = Instant::now();
            if let Err(failure) = Box::pin(self.follow()).await {
                self.record(&failure);
            }
            if started.elapsed() > SLOWEST_RETRY {
                backoff = BACKOFF.build();
            }
            sleep(backoff.next().unwrap_or(SLOWEST_RETRY)).await;
            let discovery = &self.cluster.discovery;
            match self.state {
                State::Unserved => discovery.until_served(&self.collection.kind).await,
                State::Failed(UnknownReason::Forbidden) => sleep(FORBIDDEN_RETRY).await,
                _ => {}
            }
        }
    }

    /// Lists if it must, then applies events until the watch ends.
    async fn follow(&mut self) -> Result<(), Failure> {
        let (resource, version) = match self.position.clone() {
            Some(position) => position,
            None => {
                // As in client-go, the first list comes from the API server's cache and spares etcd.
                // A later one must not go back in time, and is paged in case the first was too large.
                let params = match std::mem::replace(&mut self.has_listed, true) {
                    false => self.collection.selectors().match_any(),
                    true => self.collection.selectors(),
                };
                let position = self.cluster.refresh(&self.collection, params).await?;
                self.enter(State::Synced);
                self.position.insert(position).clone()
            }
        };
        let selectors = self.collection.selectors();
        let params = WatchParams {
            label_selector: selectors.label_selector,
            field_selector: selectors.field_selector,
            ..WatchParams::default()
        };
        let requests = resource.requests(self.collection.namespace.as_ref());
        let request = match resource.is_metadata_only() {
            true => requests.watch_metadata(&params, &version),
            false => requests.watch(&params, &version),
        };
        let client = self.cluster.client().clone();
        let events = client.request_events(request.map_err(|_| Failure::Malformed)?);
        let mut events = pin!(in_time(events).await??);
        self.enter(State::Synced);

        loop {
            let event = timeout(LONGEST_SILENCE, events.next()).await;
            let Some(event) = event.map_err(|_| Failure::TimedOut)? else {
                return Ok(());
            };
            if let Some(version) = self.apply(&resource, event?)? {
                self.position = Some((resource.clone(), version));
            }
        }
    }

    /// Gives the resource version that the event brings the cache to.
    fn apply(
        &self,
        resource: &Resource,
        event: WatchEvent<Box<RawValue>>,
    ) -> Result<Option<String>, Failure> {
        let (json, exists) = match event {
            WatchEvent::Added(json) | WatchEvent::Modified(json) => (json, true),
            WatchEvent::Deleted(json) => (json, false),
            WatchEvent::Bookmark(bookmark) => return Ok(Some(bookmark.metadata.resource_version)),
            WatchEvent::Error(status) => return Err(kube::Error::Api(status).into()),
        };
        if let Some(object) = resource.item(&self.cluster.api.reader, &json) {
            let mut cache = self.cluster.cache.write();
            let object = cache.share(object);
            match exists {
                true => cache.index.insert(object),
                false => cache.index.remove(&object.key),
            };
        }
        let versioned = Versioned::deserialize(&*json).ok();
        Ok(versioned.and_then(|object| object.metadata.resource_version))
    }

    fn record(&mut self, failure: &Failure) {
        let kind = &self.collection.kind;
        let state = match self.state {
            _ if failure.is(StatusCode::NOT_FOUND) => State::Unserved,
            _ if failure.is(StatusCode::FORBIDDEN) => State::Failed(UnknownReason::Forbidden),
            State::Synced | State::Stale => State::Stale,
            // Another project's broken conversion webhook must not keep scaleguard from starting.
            State::Starting if !self.cluster.is_producer(kind) => State::Starting,
            _ => State::Failed(UnknownReason::Unavailable),
        };
        // Only a lost connection, or a busy server, leaves the position good.
        if matches!(failure, Failure::Status(status) if *status != StatusCode::TOO_MANY_REQUESTS) {
            self.position = None;
        }

        let namespace = self.collection.namespace.as_deref();
        match state {
            State::Starting => warn!(%kind, namespace, %failure, "cannot list yet"),
            _ if state == self.state || failure.is(StatusCode::GONE) => {
                debug!(%kind, namespace, %failure, "retrying")
            }
            // Most clusters have few of these projects.
            State::Unserved if self.state == State::Starting && self.cluster.is_producer(kind) => {}
            State::Unserved => {
                info!(%kind, namespace, "not served; it will be watched once it is");
                self.cluster.discovery.outdated.notify_one();
            }
            _ => {
                warn!(%kind, namespace, %failure, "cannot watch; objects are read as they are needed")
            }
        }
        self.enter(state);
    }

    fn enter(&mut self, state: State) {
        let kind = &self.collection.kind;
        if state == State::Synced && !matches!(self.state, State::Synced | State::Starting) {
            info!(%kind, namespace = self.collection.namespace.as_deref(), "watching");
        }
        self.state = state;

        let mut cache = self.cluster.cache.write();
        cache.set_state(&self.collection, state);
        if matches!(state, State::Unserved | State::Failed(_)) {
            cache.replace(&self.collection, Vec::new());
        }
        if let Some(Watches { synced, .. }) = self.cluster.watches.get() {
            // Several projects have a `Cluster`, and one has a `Namespace`.
            let name = match kind {
                Kind::Other(_) | Kind::ClusterScoped(_) if self.cluster.is_producer(kind) => {
                    format!("{}.{}", kind.name(), kind.group())
                }
                _ => kind.name().to_owned(),
            };
            let gauge = synced.get_or_create(&[("resource", name)]);
            gauge.set(cache.is_synced(kind).into());
        }
    }
}

impl Cluster {
    /// Lists a collection into the cache, and gives the position to watch from.
    pub(super) async fn refresh(
        &self,
        collection: &Collection,
        params: ListParams,
    ) -> Result<(Resource, String), Failure> {
        let resource = self.discovery.resource(&self.api, &collection.kind).await?;
        let namespace = collection.namespace.as_ref();
        let share = |object| self.cache.read().share(object);
        let listing = self.api.list(&resource, namespace, params, share).await?;
        self.cache.write().replace(collection, listing.objects);
        Ok((resource, listing.resource_version))
    }
}
