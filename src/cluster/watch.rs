//! Keeps the cache current: list, watch, and list again when the watch has lost its place.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use http::StatusCode;
use parking_lot::Mutex;
use prometheus_client::{
    metrics::{family::Family, gauge::Gauge},
    registry::Registry,
};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::{io::AsyncBufReadExt, sync::Notify};
use tracing::{debug, info, warn};
use zeroize::Zeroizing;

use super::{
    Cluster, SecretAccess,
    api::{Failure, Resource},
    cache::{Collection, State},
    list,
    scope::{Scope, standard_kinds},
};
use crate::engine::{model::Kind, world::Doubt};

/// The API server ends each watch after this many seconds; one that outlives it is dead.
const WATCH_SECONDS: u64 = 290;
const FIRST_RETRY: Duration = Duration::from_millis(250);
const SLOWEST_RETRY: Duration = Duration::from_secs(5);
/// How often to look for a kind that is not served, or for an RBAC grant that is missing.
const RECHECK: Duration = Duration::from_secs(30);
const MOST_TARGET_KINDS: usize = 32;

pub struct Watches {
    scope: Scope,
    target_kinds: Mutex<HashSet<Kind>>,
    woken: Notify,
    synced: Family<[(&'static str, String); 1], Gauge>,
}

impl Watches {
    pub fn new(scope: Scope, registry: &mut Registry) -> Self {
        let synced = Family::default();
        registry.register(
            "cache_synced",
            "Whether the cache of a resource is current",
            synced.clone(),
        );
        Self {
            scope,
            target_kinds: Mutex::default(),
            woken: Notify::new(),
            synced,
        }
    }

    pub fn start(&self, cluster: &Arc<Cluster>) {
        for kind in standard_kinds()
            .filter(|kind| *kind != Kind::Secret || cluster.secret_access == SecretAccess::Watch)
        {
            self.spawn(cluster, &kind, State::Starting);
        }
    }

    /// Watches a custom kind from the first time that it is a target.
    pub fn add_target(&self, cluster: &Arc<Cluster>, kind: &Kind) {
        let mut kinds = self.target_kinds.lock();
        if kinds.len() < MOST_TARGET_KINDS && kinds.insert(kind.clone()) {
            self.spawn(cluster, kind, State::Failed(Doubt::Unavailable));
        }
    }

    pub fn wake(&self) {
        self.woken.notify_waiters();
    }

    fn spawn(&self, cluster: &Arc<Cluster>, kind: &Kind, state: State) {
        for collection in self.scope.collections(kind) {
            cluster.cache.write().set_state(&collection, state);
            tokio::spawn(
                Watch {
                    cluster: cluster.clone(),
                    collection,
                    state,
                    position: None,
                }
                .run(),
            );
        }
    }
}

struct Watch {
    cluster: Arc<Cluster>,
    collection: Collection,
    state: State,
    /// Where the cache stands, if a watch can go on from there.
    position: Option<(Resource, String)>,
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(rename = "type")]
    change: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

/// What any event's object says of the watch itself.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Progress {
    metadata: Position,
    code: u16,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Position {
    resource_version: String,
}

impl Watch {
    async fn run(mut self) {
        let cluster = self.cluster.clone();
        let mut retry = FIRST_RETRY;
        loop {
            let woken = cluster
                .watches
                .get()
                .map(|watches| watches.woken.notified());
            let started = Instant::now();
            let outcome = self.follow().await;
            if started.elapsed() > SLOWEST_RETRY {
                retry = FIRST_RETRY;
            }
            if let Err(failure) = outcome {
                self.record(&failure);
            }
            match (self.state, woken) {
                (State::Unserved, Some(woken)) => {
                    tokio::time::sleep(FIRST_RETRY).await;
                    drop(tokio::time::timeout(RECHECK, woken).await);
                }
                (State::Failed(Doubt::Forbidden), _) => tokio::time::sleep(RECHECK).await,
                _ => tokio::time::sleep(retry).await,
            }
            retry = SLOWEST_RETRY.min(retry * 2);
        }
    }

    /// Lists if it must, then applies events until the watch ends.
    async fn follow(&mut self) -> Result<(), Failure> {
        let (resource, version) = match self.position.clone() {
            Some(position) => position,
            None => self.cluster.refresh(&self.collection).await?,
        };
        if self
            .position
            .replace((resource.clone(), version.clone()))
            .is_none()
        {
            self.enter(State::Synced);
        }

        let parameters = [
            ("watch", "true"),
            ("allowWatchBookmarks", "true"),
            ("resourceVersion", &version),
            ("timeoutSeconds", &WATCH_SECONDS.to_string()),
        ];
        let url = list::url(
            &resource,
            self.collection.namespace.as_ref(),
            self.collection.selector(),
            &parameters,
        );
        let mut events = self
            .cluster
            .api
            .stream(&url, &resource.accept("PartialObjectMetadata"))
            .await?;
        self.enter(State::Synced);

        let deadline = tokio::time::Instant::now() + Duration::from_secs(WATCH_SECONDS + 15);
        loop {
            let mut line = Zeroizing::new(Vec::new());
            match tokio::time::timeout_at(deadline, events.read_until(b'\n', &mut line)).await {
                Ok(Ok(0)) => return Ok(()),
                Ok(Ok(_)) => self.apply(&resource, &line)?,
                Ok(Err(error)) => return Err(Failure::Unreachable(error.to_string())),
                Err(_) => return Err(Failure::TimedOut),
            }
        }
    }

    fn apply(&mut self, resource: &Resource, line: &[u8]) -> Result<(), Failure> {
        let event: Event = serde_json::from_slice(line).map_err(|_| Failure::Malformed)?;
        let progress = Progress::deserialize(event.object).unwrap_or_default();
        match (event.change, resource.item(event.object)) {
            ("ERROR", _) => {
                self.position = None;
                return Err(
                    StatusCode::from_u16(progress.code).map_or(Failure::Malformed, Failure::Status)
                );
            }
            ("ADDED" | "MODIFIED", Some(object)) => {
                let mut cache = self.cluster.cache.write();
                let object = cache.share(object);
                cache.index.insert(object);
            }
            ("DELETED", Some(object)) => drop(self.cluster.cache.write().index.remove(&object.key)),
            _ => {}
        }
        if let Some((_, version)) = self
            .position
            .as_mut()
            .filter(|_| !progress.metadata.resource_version.is_empty())
        {
            *version = progress.metadata.resource_version;
        }
        Ok(())
    }

    fn record(&mut self, failure: &Failure) {
        let kind = &self.collection.kind;
        let state = match self.state {
            _ if failure.is(StatusCode::NOT_FOUND) => State::Unserved,
            _ if failure.is(StatusCode::FORBIDDEN) => State::Failed(Doubt::Forbidden),
            State::Synced | State::Stale => State::Stale,
            // Another project's broken conversion webhook must not keep scaleguard from starting.
            State::Starting if !Kind::PROMISES.contains(kind) => State::Starting,
            _ => State::Failed(Doubt::Unavailable),
        };
        // Only a lost connection, or a busy server, leaves the position good.
        if matches!(failure, Failure::Status(status) if *status != StatusCode::TOO_MANY_REQUESTS) {
            self.position = None;
        }
        if state == State::Unserved {
            self.cluster.discovery.forget(kind);
        }

        let namespace = self.collection.namespace.as_deref();
        match state {
            State::Starting => warn!(%kind, namespace, %failure, "cannot list yet"),
            _ if state == self.state || failure.is(StatusCode::GONE) => {
                debug!(%kind, namespace, %failure, "retrying")
            }
            State::Unserved => info!(%kind, namespace, "not served; it will be watched once it is"),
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
        if let Some(watches) = self.cluster.watches.get() {
            watches
                .synced
                .get_or_create(&[("resource", kind.name().to_owned())])
                .set(cache.is_synced(kind).into());
        }
    }
}

impl Cluster {
    /// Lists a collection into the cache, and gives the position to watch from.
    pub(super) async fn refresh(
        &self,
        collection: &Collection,
    ) -> Result<(Resource, String), Failure> {
        let resource = self.discovery.resource(&self.api, &collection.kind).await?;
        let share = |object| self.cache.read().share(object);
        let listing = self
            .api
            .list(
                &resource,
                collection.namespace.as_ref(),
                collection.selector(),
                share,
            )
            .await?;
        self.cache.write().replace(collection, listing.objects);
        Ok((resource, listing.resource_version))
    }
}
