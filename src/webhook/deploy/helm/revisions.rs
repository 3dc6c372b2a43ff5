//! Finds the newest record of a release.
//!
//! Helm writes it a moment before the objects, and an earlier revision could give a wrong denial.
//! So the cache says where to look. A list by label would read every Secret of the namespace.

use std::{collections::BTreeMap, sync::Arc};

use futures::future::join_all;
use tokio::time::Instant;

use super::record::Record;
use crate::{
    cluster::{Cluster, View, is_name},
    engine::{
        model::{Key, Kind, MetadataKey, Object, Relation, Text},
        world::World,
    },
};

/// How many pending releases are tried for a hook.
const MOST_RELEASES: usize = 4;
/// How many revisions the cache may lag by.
const MOST_STEPS: usize = 4;

/// The records of one release that matter.
pub struct Revisions {
    /// Only this one can be under way: an interrupted run leaves its record pending for good.
    pub newest: Record,
    /// What Helm compares the new revision with, to know what to delete.
    pub deployed: Option<Record>,
}

/// A search for the releases that an object may belong to.
pub struct Search<'a> {
    pub object: &'a Object,
    pub cluster: Arc<Cluster>,
    pub deadline: Instant,
    /// The namespace and name of each that the cache shows as pending.
    pending: Vec<(Text, Text)>,
}

impl<'a> Search<'a> {
    pub fn new(object: &'a Object, view: &View) -> Self {
        let named = object.known_metadata.get(MetadataKey::HelmRelease);
        let records = storage_namespaces(object)
            .flat_map(|name| view.related(&Relation::PendingReleasesIn(name)).objects)
            .filter_map(Record::new)
            .filter(|record| named.is_none_or(|name| name == record.release));
        Self {
            object,
            cluster: view.cluster().clone(),
            deadline: view.deadline(),
            pending: pending_places(records),
        }
    }

    pub fn in_cache(&self) -> Vec<Revisions> {
        let newest = |(namespace, release): &(Text, Text)| {
            let mut records = cached_records(&self.cluster, namespace, release)?;
            Some(Revisions::of(records.pop_last()?.1, &records))
        };
        self.pending.iter().filter_map(newest).collect()
    }

    pub async fn live(&self) -> Vec<Revisions> {
        let releases = match self.object.known_metadata.get(MetadataKey::HelmRelease) {
            Some(name) => {
                Vec::from_iter(storage_namespaces(self.object).map(|at| (at, name.into())))
            }
            // A hook does not say which release it belongs to.
            None if self.pending.is_empty() => {
                pending_places(list_records(self.object, &self.cluster).await)
            }
            None => self.pending.clone(),
        };
        let mut searches = Vec::new();
        for (namespace, release) in releases {
            searches.push(find_newest(&self.cluster, namespace, release));
        }
        join_all(searches).await.into_iter().flatten().collect()
    }
}

impl Revisions {
    fn of(newest: Record, records: &BTreeMap<u64, Record>) -> Self {
        let mut older = records
            .range(..newest.number)
            .rev()
            .map(|(_, record)| record);
        let deployed = older.find(|record| record.is("deployed")).cloned();
        Self { newest, deployed }
    }
}

fn pending_places(records: impl IntoIterator<Item = Record>) -> Vec<(Text, Text)> {
    let pending = records.into_iter().filter(Record::is_pending);
    let place = |record: Record| (record.secret.key.namespace.clone(), record.release);
    pending.take(MOST_RELEASES).map(place).collect()
}

fn prefix(release: &str) -> String {
    format!("sh.helm.release.v1.{release}.v")
}

/// By revision. `None` where Secrets are not cached.
fn cached_records(
    cluster: &Cluster,
    namespace: &Text,
    release: &Text,
) -> Option<BTreeMap<u64, Record>> {
    let prefix = Some(prefix(release)).filter(|name| is_name(name))?;
    let secrets =
        cluster.cached_starting_with(&Key::new(Kind::Secret, namespace.clone(), prefix))?;
    let records = secrets.into_iter().filter_map(Record::new);
    let own = records.filter(|record| record.release == *release);
    Some(own.map(|record| (record.number, record)).collect())
}

async fn list_records(object: &Object, cluster: &Arc<Cluster>) -> Vec<Record> {
    let mut records = Vec::new();
    for namespace in storage_namespaces(object) {
        let labels = "owner=helm,status!=superseded";
        let secrets = cluster.list_secrets(namespace, labels).await;
        records.extend(
            secrets
                .unwrap_or_default()
                .iter()
                .cloned()
                .filter_map(Record::new),
        );
    }
    records
}

/// Walks up from the newest revision in the cache, to the one that has no successor.
async fn find_newest(cluster: &Arc<Cluster>, namespace: Text, release: Text) -> Option<Revisions> {
    let mut records = cached_records(cluster, &namespace, &release)?;
    let read = |number: u64| {
        let name = format!("{}{number}", prefix(&release));
        cluster.get_metadata(Key::new(Kind::Secret, namespace.clone(), name))
    };
    let mut number = records.keys().next_back().copied().unwrap_or(1);
    for _ in 0..MOST_STEPS {
        let (this, next) = tokio::join!(read(number), read(number.checked_add(1)?));
        let this = this.ok()?.and_then(Record::new);
        match (this, next.ok()?.is_none()) {
            (Some(newest), true) => return Some(Revisions::of(newest, &records)),
            (None, true) if number == 1 => break,
            // It has been uninstalled, and perhaps installed again.
            (None, true) => number = 1,
            (this, false) => {
                records.extend(this.map(|record| (number, record)));
                number += 1;
            }
        }
    }
    None
}

/// Where the records may be. Flux keeps them beside the HelmRelease, and Helm beside the release.
fn storage_namespaces(object: &Object) -> impl Iterator<Item = Text> {
    let helm = object.known_metadata.get(MetadataKey::HelmNamespace);
    let helm = helm.unwrap_or(&object.key.namespace);
    let flux = object.known_metadata.get(MetadataKey::FluxHelmNamespace);
    [flux.filter(|flux| *flux != helm), Some(helm)]
        .into_iter()
        .flatten()
        .filter(|name| !name.is_empty())
        .map(Text::from)
}
