//! Finds and reads the release that Helm is applying.

mod manifest;
mod record;
mod release;
mod revisions;

use std::{collections::VecDeque, sync::Arc};

use parking_lot::Mutex;
use tokio::{task::spawn_blocking, time::timeout_at};
use zeroize::Zeroizing;

#[cfg(fuzzing)]
pub use self::record::decode as decode_release;
use self::{record::MOST_KEPT, revisions::Revisions};
pub use self::{release::Release, revisions::Search};
use crate::{
    cluster::Cluster,
    engine::model::{MetadataKey, Object, Reader},
};

const MOST_REMEMBERED: usize = 16;

/// What Helm's records say about an object that carries Helm's marks.
pub enum Helm {
    Applying(Arc<Release>),
    /// With its release, if that can be read.
    RollingBack(Option<Arc<Release>>),
    /// Its release is on record, and nothing is pending.
    Idle,
    /// There is no record, or it cannot be read.
    Unknown,
}

/// What else happens when an object is deleted.
pub enum Deletion {
    Alone,
    /// It is a hook, which is about to be made again.
    Recreated,
    /// The release may be deleting or changing its users too.
    In(Arc<Release>),
}

pub struct Releases {
    reader: Reader,
    /// The newest first.
    decoded: Arc<Mutex<VecDeque<Decoded>>>,
    /// Only one record is ever unpacked at a time.
    decoder: Arc<tokio::sync::Mutex<()>>,
}

struct Decoded {
    secret: Arc<Object>,
    /// `None` if it is damaged or too large, which is as costly to find out again.
    release: Option<Arc<Release>>,
}

/// Whether it is a hook that is deleted only to be made again, and not once it has run.
pub fn is_lasting_hook(object: &Object) -> bool {
    let mut policies = object
        .known_metadata
        .list(MetadataKey::HelmHookDeletePolicy);
    (object.known_metadata.has(MetadataKey::HelmHook)
        || object.known_metadata.has(MetadataKey::ArgoCdHook))
        && policies.all(|policy| !matches!(policy, "hook-succeeded" | "HookSucceeded"))
}

impl Releases {
    pub fn new(reader: Reader) -> Self {
        Self {
            reader,
            decoded: Arc::default(),
            decoder: Arc::default(),
        }
    }

    pub async fn applying(
        &self,
        search: &Search<'_>,
        found: impl Future<Output = Vec<Revisions>>,
    ) -> Helm {
        let (object, cluster, by) = (search.object, &search.cluster, search.deadline);
        let is_named = object.known_metadata.has(MetadataKey::HelmRelease);
        let listed = timeout_at(by, found).await;
        let mut releases = listed.unwrap_or_default();
        let is_on_record = is_named && !releases.is_empty();
        releases.retain(|revisions| revisions.newest.is_pending());
        if is_on_record && releases.is_empty() {
            return Helm::Idle;
        }

        for revisions in &releases {
            let read = timeout_at(by, self.read(revisions, cluster)).await;
            // The object's annotations are only a claim, so this keeps it out of another's release.
            let holds_object = |release: &Arc<Release>| release.objects.get(&object.key).is_some();
            let release = read.ok().flatten().filter(holds_object);
            // In an emergency, the release's size or health must not matter.
            if revisions.newest.is("pending-rollback") && (is_named || release.is_some()) {
                return Helm::RollingBack(release);
            }
            if let Some(release) = release {
                return Helm::Applying(release);
            }
        }
        Helm::Unknown
    }

    pub async fn deleting(&self, search: &Search<'_>) -> Deletion {
        let (object, cluster) = (search.object, &search.cluster);
        let (name, namespace) = (MetadataKey::HelmRelease, MetadataKey::HelmNamespace);
        let named = object
            .known_metadata
            .get(name)
            .zip(object.known_metadata.get(namespace));
        if named.is_none() && !is_lasting_hook(object) {
            return Deletion::Alone;
        }
        let mut releases = search.live().await;
        // An uninstall is a release of nothing.
        if let Some((name, namespace)) = named
            && releases.iter().any(|one| one.newest.is("uninstalling"))
        {
            return Deletion::In(Arc::new(Release::empty(name.into(), namespace.into())));
        }
        releases.retain(|revisions| revisions.newest.is_pending());
        for revisions in &releases {
            match self.read(revisions, cluster).await {
                Some(release) if release.drops(object) => {
                    return Deletion::In(release);
                }
                Some(release)
                    if is_lasting_hook(object) && release.objects.get(&object.key).is_some() =>
                {
                    return Deletion::Recreated;
                }
                _ => {}
            }
        }
        Deletion::Alone
    }

    async fn read(&self, revisions: &Revisions, cluster: &Arc<Cluster>) -> Option<Arc<Release>> {
        let secret = revisions.newest.secret.clone();
        if let Some(release) = self.recall(&secret) {
            return release;
        }
        // Helm sends all objects of a kind at once. The first fetches the record, and the rest wait.
        let decoder = self.decoder.clone().lock_owned().await;
        if let Some(release) = self.recall(&secret) {
            return release;
        }
        let (cluster, deployed) = (cluster.clone(), revisions.deployed.clone());
        let (decoded, reader) = (self.decoded.clone(), self.reader.clone());
        let key = secret.key.clone();
        let decode = move |pending: Zeroizing<Vec<u8>>, deployed: Option<Zeroizing<Vec<u8>>>| {
            let _decoder = decoder;
            let deployed = deployed.as_ref().map(|json| &json[..]);
            let release = record::decode(&reader, &pending, deployed).map(Arc::new);
            let (mut decoded, mut size) = (decoded.lock(), 0);
            decoded.retain(|earlier| earlier.secret.key != secret.key);
            decoded.truncate(MOST_REMEMBERED - 1);
            decoded.push_front(Decoded { secret, release });
            decoded.retain(|one| {
                size += one.release.as_ref().map_or(0, |release| release.size);
                size <= MOST_KEPT
            });
            decoded.front()?.release.clone()
        };
        // It goes on if this request runs out of time, for the sake of the next.
        let reading = tokio::spawn(async move {
            let deployed = async { cluster.get_json(&deployed?.secret.key).await };
            let (pending, deployed) = tokio::join!(cluster.get_json(&key), deployed);
            spawn_blocking(move || decode(pending?, deployed))
                .await
                .ok()?
        });
        reading.await.ok()?
    }

    fn recall(&self, secret: &Object) -> Option<Option<Arc<Release>>> {
        let is_same = |other: &Object| other.key == secret.key && other.revision == secret.revision;
        let decoded = self.decoded.lock();
        let known = decoded.iter().find(|one| is_same(&one.secret))?;
        Some(known.release.clone())
    }
}
