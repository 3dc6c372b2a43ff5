//! Finds and reads the release that Helm is applying.

pub(super) mod record;

use std::{cmp::Reverse, collections::VecDeque, sync::Arc};

use tokio::{
    sync::Mutex,
    time::{Instant, timeout_at},
};
use zeroize::Zeroizing;

use self::record::Record;
use super::{Cluster, SecretAccess, View, api, discovery};
use crate::engine::{
    index::Index,
    model::{Key, Kind, Mark, Object, Relation, Text},
    release::Release,
};

/// How many releases are remembered, and how many are tried for one object.
const MOST_RELEASES: usize = 4;

/// What Helm's records say about an object that carries Helm's marks.
pub enum Applying {
    Release(Arc<Release>),
    /// With its release, if that can be read.
    Rollback(Option<Arc<Release>>),
    /// Its release is on record, and nothing is pending.
    Nothing,
    /// There is no record, or it cannot be read.
    Unknown,
}

/// The releases that were decoded last. Holding the lock while decoding means that only one is ever
/// unpacked at a time.
#[derive(Default)]
pub struct Releases(Arc<Mutex<VecDeque<Decoded>>>);

struct Decoded {
    secret: Arc<Object>,
    /// `None` if it is damaged or too large, which is as costly to find out again.
    release: Option<Arc<Release>>,
}

/// The records of one release that matter.
struct History {
    /// Only this one can be under way: an interrupted run leaves its record pending for good.
    newest: Record,
    /// What Helm compares the new revision with, to know what to delete.
    deployed: Option<Record>,
}

impl View {
    /// Whether the cache shows a pending release that this object may belong to.
    pub fn sees_pending_release(&self, object: &Object) -> bool {
        let cache = self.cluster.cache.read();
        let named = object.marks.get(Mark::HelmRelease);
        storage_namespaces(object)
            .flat_map(|namespace| cache.index.related(&Relation::PendingReleasesIn(namespace)))
            .filter_map(Record::new)
            .any(|record| named.is_none_or(|name| name == record.release))
    }

    pub async fn helm(&mut self, object: &Object) -> Applying {
        Box::pin(self.cluster.applying(object, self.deadline)).await
    }

    /// The release that is deleting this object, if any. An uninstall is a release of nothing.
    pub async fn helm_removing(&mut self, object: &Object) -> Option<Arc<Release>> {
        let removing = Box::pin(self.cluster.removing(object));
        timeout_at(self.deadline, removing).await.ok()?
    }
}

impl Cluster {
    async fn applying(&self, object: &Object, deadline: Instant) -> Applying {
        // A hook does not say which release it belongs to.
        let is_named = object.marks.has(Mark::HelmRelease);
        let mut histories = timeout_at(deadline, self.histories(object))
            .await
            .unwrap_or_default();
        let is_on_record = is_named && !histories.is_empty();
        histories.retain(|history| history.newest.is_pending());
        if is_on_record && histories.is_empty() {
            return Applying::Nothing;
        }

        for history in histories.iter().take(MOST_RELEASES) {
            let read = timeout_at(deadline, self.read_release(history)).await;
            // The object's annotations are only a claim, so this keeps it out of another's release.
            let holds_object = |release: &Arc<Release>| release.objects.get(&object.key).is_some();
            let release = read.ok().flatten().filter(holds_object);
            // In an emergency, the release's size or health must not matter.
            if history.newest.is("pending-rollback") && (is_named || release.is_some()) {
                return Applying::Rollback(release);
            }
            if let Some(release) = release {
                return Applying::Release(release);
            }
        }
        Applying::Unknown
    }

    async fn removing(&self, object: &Object) -> Option<Arc<Release>> {
        let name = object.marks.get(Mark::HelmRelease)?;
        let namespace = object.marks.get(Mark::HelmNamespace)?;
        for history in self.histories(object).await {
            if history.newest.is("uninstalling") {
                return Some(Arc::new(Release {
                    name: name.into(),
                    namespace: namespace.into(),
                    objects: Index::default(),
                    dropped: Vec::new(),
                }));
            }
            if history.newest.is_pending()
                && let Some(release) = self.read_release(&history).await
                && release.dropped.contains(&object.key)
            {
                return Some(release);
            }
        }
        None
    }

    /// The releases that the object may belong to. They are listed live, because Helm writes its
    /// record a moment before the objects, and an earlier revision would give a wrong verdict.
    async fn histories(&self, object: &Object) -> Vec<History> {
        let mut selector = String::from("owner=helm,status!=superseded");
        match object.marks.get(Mark::HelmRelease) {
            Some(name) if api::is_name(name) => selector += &format!(",name={name}"),
            Some(_) => return Vec::new(),
            None => {}
        }
        let mut histories = Vec::new();
        for namespace in storage_namespaces(object) {
            let records = self.list_records(&namespace, &selector).await;
            histories.extend(by_release(records.unwrap_or_default()));
        }
        histories
    }

    async fn list_records(&self, namespace: &Text, selector: &str) -> Option<Vec<Record>> {
        if self.secret_access == SecretAccess::None {
            return None;
        }
        let secrets = discovery::fixed(&Kind::Secret)?;
        let selector = Some(("labelSelector", selector));
        let list = self.api.list(&secrets, Some(namespace), selector, Arc::new);
        let secrets = self.reader.call(list).await.ok()??.objects;
        Some(secrets.into_iter().filter_map(Record::new).collect())
    }

    async fn read_release(&self, history: &History) -> Option<Arc<Release>> {
        let secret = history.newest.secret.clone();
        // Helm sends all objects of a kind at once. The first fetches the record, and the rest wait.
        let mut known = self.releases.0.clone().lock_owned().await;
        let is_same = |other: &Object| other.key == secret.key && other.revision == secret.revision;
        if let Some(decoded) = known.iter().find(|decoded| is_same(&decoded.secret)) {
            return decoded.release.clone();
        }

        let pending = self.fetch_secret(&secret.key).await?;
        let deployed = match &history.deployed {
            Some(record) => self.fetch_secret(&record.secret.key).await,
            None => None,
        };
        let decoding = tokio::task::spawn_blocking(move || {
            let release =
                record::decode(&pending, deployed.as_ref().map(|json| &json[..])).map(Arc::new);
            known.retain(|decoded| decoded.secret.key != secret.key);
            known.truncate(MOST_RELEASES - 1);
            known.push_front(Decoded {
                secret,
                release: release.clone(),
            });
            release
        });
        decoding.await.ok()?
    }

    async fn fetch_secret(&self, key: &Key) -> Option<Zeroizing<Vec<u8>>> {
        let secrets = discovery::fixed(&Kind::Secret)?;
        let get = self.api.get_json(&secrets, &key.namespace, &key.name);
        self.reader.call(get).await.ok()?
    }
}

/// Where the records may be. Flux keeps them beside the HelmRelease, and Helm beside the release.
fn storage_namespaces(object: &Object) -> impl Iterator<Item = Text> {
    let helm = object.marks.get(Mark::HelmNamespace);
    let helm = helm.unwrap_or(&object.key.namespace);
    let flux = object.marks.get(Mark::FluxHelmNamespace);
    [flux.filter(|flux| *flux != helm), Some(helm)]
        .into_iter()
        .flatten()
        .filter(|name| !name.is_empty())
        .map(Text::from)
}

fn by_release(mut records: Vec<Record>) -> Vec<History> {
    records.sort_by_key(|record| (record.release.clone(), Reverse(record.number)));
    let history = |records: &[Record]| {
        let (newest, older) = records.split_first()?;
        Some(History {
            newest: newest.clone(),
            deployed: older.iter().find(|record| record.is("deployed")).cloned(),
        })
    };
    let releases = records.chunk_by(|a, b| a.release == b.release);
    releases.filter_map(history).collect()
}
