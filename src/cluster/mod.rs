//! A [`World`](crate::engine::world::World) from watch caches and live reads.

mod api;
mod cache;
mod confirm;
mod discovery;
mod events;
pub mod inspector;
mod list;
mod live;
mod metrics;
mod scope;
mod snapshot;
#[cfg(any(test, fuzzing))]
pub mod testing;
#[cfg(test)]
mod tests;
mod view;
mod watch;

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use parking_lot::RwLock;
use prometheus_client::registry::Registry;

use self::{api::Api, cache::Cache, discovery::Discovery, live::LiveReads, watch::Watches};
pub use self::{
    api::is_name,
    confirm::Outcome,
    events::Event,
    inspector::{Inspector, NoAnswer},
    metrics::MetricsApi,
    scope::Scope,
    snapshot::{Connection, Snapshot, progress},
    view::{Budget, View},
};
use crate::{
    engine::{
        dependents::dependents,
        installation::Overrides,
        model::{Key, Kind, Object, Reader},
    },
    tasks::Tasks,
};

/// How much scaleguard's RBAC lets it do with Secrets.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum SecretAccess {
    /// Watch their metadata, and read those that are referenced
    Watch,
    /// Read each referenced one for each request
    Get,
    /// Report whatever depends on them as unchecked
    None,
}

pub struct Cluster {
    api: Api,
    cache: RwLock<Cache>,
    discovery: Discovery,
    live: LiveReads,
    secret_access: SecretAccess,
    /// Unset in a command that lists once.
    watches: OnceLock<Watches>,
}

impl Cluster {
    /// Starts the watches, which run until the process ends.
    pub fn watch(
        client: kube::Client,
        reader: Reader,
        scope: Scope,
        secret_access: SecretAccess,
        tasks: &Tasks,
        registry: &mut Registry,
    ) -> Arc<Self> {
        let cluster = Self::new(client, reader, secret_access);
        cluster.live.register(registry);
        let watches = Watches::new(scope, tasks.clone(), registry);
        cluster.watches.get_or_init(|| watches).start(&cluster);
        cluster
    }

    fn new(client: kube::Client, reader: Reader, secret_access: SecretAccess) -> Arc<Self> {
        Arc::new(Self {
            api: Api::new(client, reader),
            cache: RwLock::default(),
            discovery: Discovery::default(),
            live: LiveReads::default(),
            secret_access,
            watches: OnceLock::new(),
        })
    }

    pub fn client(&self) -> &kube::Client {
        &self.api.client
    }

    /// Whether every watch has had its first answer.
    pub fn is_synced(&self) -> bool {
        !self.cache.read().is_starting()
    }

    /// Every cached object that rules judge, but for the short-lived ones of `probe`.
    pub fn keda_objects(&self) -> Vec<Arc<Object>> {
        let cache = self.cache.read();
        let objects = Kind::KEDA.iter().flat_map(|kind| cache.index.all(kind));
        objects
            .filter(|object| !object.is_probe())
            .cloned()
            .collect()
    }

    /// The cached ScaledObjects and ScaledJobs that a change to this object can reach.
    pub fn dependents(&self, changed: &Object, overrides: &Overrides) -> BTreeSet<Key> {
        dependents(changed, &self.cache.read().index, overrides)
    }

    /// `None` where the kind is not cached.
    pub fn cached_starting_with(&self, prefix: &Key) -> Option<Vec<Arc<Object>>> {
        let cache = self.cache.read();
        cache.get(prefix).map(|_| cache.index.starting_with(prefix))
    }

    /// Every kind that is watched from the start.
    fn standard_kinds(&self) -> impl Iterator<Item = Kind> {
        let producers = self.api.reader.producers.iter();
        scope::built_in_kinds().chain(producers.map(|(kind, _)| kind.clone()))
    }

    /// Whether the kind is another project's, whose controller makes Secrets or ConfigMaps.
    fn is_producer(&self, kind: &Kind) -> bool {
        self.api.reader.producers.find(kind).is_some()
    }

    /// Notes that a kind is served, so that its watch need not wait for the next discovery.
    pub fn notice(&self, kind: &Kind) {
        if self.cache.read().is_unserved(kind) {
            self.discovery.outdated.notify_one();
        }
    }
}
