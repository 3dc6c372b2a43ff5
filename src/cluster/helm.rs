//! Finds and reads the release that Helm is applying.

use std::{
    collections::VecDeque,
    io::{BufReader, Read},
    sync::Arc,
};

use base64::{engine::general_purpose::STANDARD, read::DecoderReader};
use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::Mutex;
use zeroize::Zeroizing;

use super::{Cluster, SecretAccess, View, api, discovery};
use crate::{
    engine::{
        index::Index,
        model::{Key, Kind, Mark, Object, Relation, Text},
        release::Release,
    },
    yaml,
};

/// A record is at most 1 MiB, and a chart's text compresses about tenfold.
const LARGEST_RELEASE: u64 = 32 << 20;
/// How many releases are remembered, and how many records are tried for one object.
const MOST_RELEASES: usize = 4;

/// What Helm's records say about an object that carries Helm's marks.
pub enum Applying {
    Release(Arc<Release>),
    Rollback,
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
    record: Object,
    release: Arc<Release>,
}

impl View {
    /// Whether the cache shows a pending release that this object may belong to.
    pub fn sees_pending_release(&self, object: &Object) -> bool {
        !self.cluster.cached_records(object).is_empty()
    }

    pub async fn helm(&mut self, object: &Object) -> Applying {
        let find = Box::pin(self.cluster.find_release(object));
        tokio::time::timeout_at(self.deadline, find)
            .await
            .ok()
            .flatten()
            .unwrap_or(Applying::Unknown)
    }
}

impl Cluster {
    fn cached_records(&self, object: &Object) -> Vec<Arc<Object>> {
        let cache = self.cache.read();
        let pending = storage_namespaces(object)
            .into_iter()
            .flat_map(|namespace| cache.index.related(&Relation::PendingReleasesIn(namespace)));
        pending
            .filter(|record| revision_for(object, record).is_some())
            .collect()
    }

    async fn find_release(&self, object: &Object) -> Option<Applying> {
        if self.secret_access == SecretAccess::None {
            return None;
        }
        if let Some(applying) = self.first_with(object, self.cached_records(object)).await {
            return Some(applying);
        }

        // Helm writes the record just before the objects, so the cache may not have it yet.
        let secrets = discovery::fixed(&Kind::Secret)?;
        let selector = match object.marks.get(Mark::HelmRelease) {
            Some(name) if api::is_name(name) => format!("owner=helm,name={name}"),
            Some(_) => return None,
            None => {
                "owner=helm,status in (pending-install,pending-upgrade,pending-rollback)".into()
            }
        };
        let mut records = Vec::new();
        for namespace in storage_namespaces(object) {
            let list = self.api.list(
                &secrets,
                Some(&namespace),
                Some(("labelSelector", &selector)),
                Arc::new,
            );
            records.extend(
                self.reader
                    .call(list)
                    .await
                    .ok()
                    .flatten()
                    .into_iter()
                    .flat_map(|listing| listing.objects),
            );
        }
        if !records.is_empty() && !records.iter().any(|record| record.is_pending_release()) {
            return Some(Applying::Nothing);
        }
        records.retain(|record| record.is_pending_release());
        self.first_with(object, records).await
    }

    /// The newest of these records that is pending and holds the object. The object's annotations
    /// are only a claim, so this is also what keeps it from reading another's release.
    async fn first_with(&self, object: &Object, mut records: Vec<Arc<Object>>) -> Option<Applying> {
        records.sort_by_key(|record| std::cmp::Reverse(revision_for(object, record)));
        for listed in records.iter().take(MOST_RELEASES) {
            let is_rollback =
                |record: &Object| record.marks.get(Mark::ReleaseStatus) == Some("pending-rollback");
            // In an emergency, the release's size or health must not matter.
            if is_rollback(listed) && object.marks.has(Mark::HelmRelease) {
                return Some(Applying::Rollback);
            }
            if let Some(release) = self.read_release(&listed.key).await
                && release.objects.get(&object.key).is_some()
            {
                return Some(if is_rollback(listed) {
                    Applying::Rollback
                } else {
                    Applying::Release(release)
                });
            }
        }
        None
    }

    async fn read_release(&self, key: &Key) -> Option<Arc<Release>> {
        let secrets = discovery::fixed(&Kind::Secret)?;
        let json = self
            .reader
            .call(self.api.get_json(&secrets, &key.namespace, &key.name))
            .await
            .ok()??;
        let record = Object::parse_bare(
            &Kind::Secret,
            serde_json::from_slice::<&RawValue>(&json).ok()?,
            "",
        )
        .ok()?;
        if !record.is_pending_release() {
            return None;
        }

        let mut known = self.releases.0.clone().lock_owned().await;
        let is_same =
            |other: &Object| (&other.key, other.revision) == (&record.key, record.revision);
        if let Some(decoded) = known.iter().find(|decoded| is_same(&decoded.record)) {
            return Some(decoded.release.clone());
        }
        let decoding = tokio::task::spawn_blocking(move || {
            let release = Arc::new(decode(&json)?);
            known.truncate(MOST_RELEASES - 1);
            known.push_front(Decoded {
                record,
                release: release.clone(),
            });
            Some(release)
        });
        decoding.await.ok()?
    }
}

/// Where the record may be. Flux keeps it beside the HelmRelease.
fn storage_namespaces(object: &Object) -> Vec<Text> {
    let release = object
        .marks
        .get(Mark::HelmNamespace)
        .unwrap_or(&object.key.namespace);
    let flux = object
        .marks
        .get(Mark::FluxHelmNamespace)
        .filter(|flux| *flux != release);
    [Some(release), flux]
        .into_iter()
        .flatten()
        .filter(|name| !name.is_empty())
        .map(Text::from)
        .collect()
}

/// The record's revision, unless the object names another release. A hook names none.
fn revision_for(object: &Object, record: &Object) -> Option<u64> {
    let (name, revision) = record
        .key
        .name
        .strip_prefix("sh.helm.release.v1.")?
        .rsplit_once(".v")?;
    object
        .marks
        .get(Mark::HelmRelease)
        .is_none_or(|wanted| wanted == name)
        .then(|| revision.parse().ok())?
}

#[derive(Deserialize)]
struct Record<'a> {
    #[serde(borrow)]
    data: RecordData<'a>,
}

#[derive(Deserialize)]
struct RecordData<'a> {
    release: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stored {
    name: Text,
    namespace: Text,
    manifest: String,
    hooks: Option<Vec<Stored>>,
}

/// From the Secret's JSON: base64, base64 again, gzip, and JSON with YAML in it. `None` unless all
/// of it can be read, since an object that is skipped would be reported missing.
pub fn decode(secret: &[u8]) -> Option<Release> {
    let record: Record = serde_json::from_slice(secret).ok()?;
    let compressed = DecoderReader::new(
        DecoderReader::new(record.data.release.as_bytes(), &STANDARD),
        &STANDARD,
    );
    let stored: Stored = serde_json::from_reader(BufReader::new(
        GzDecoder::new(compressed).take(LARGEST_RELEASE),
    ))
    .ok()?;

    let mut objects = Index::default();
    let hooks = stored.hooks.into_iter().flatten().map(|hook| hook.manifest);
    for manifest in hooks.chain([stored.manifest]).map(Zeroizing::new) {
        for document in yaml::values(&manifest) {
            let document = document.ok()?;
            let items = document.get("items").and_then(|items| items.as_array());
            for item in items.map_or(std::slice::from_ref(&document), Vec::as_slice) {
                objects.extend(Object::from_manifest(item, &stored.namespace));
            }
        }
    }
    Some(Release {
        name: stored.name,
        namespace: stored.namespace,
        objects,
    })
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use base64::Engine;
    use flate2::{Compression, write::GzEncoder};
    use serde_json::json;

    use super::*;

    fn record(release: &serde_json::Value) -> Vec<u8> {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(release.to_string().as_bytes()).unwrap();
        let release = STANDARD.encode(STANDARD.encode(gzip.finish().unwrap()));
        json!({"data": {"release": release}}).to_string().into()
    }

    #[test]
    fn reads_the_manifest_its_lists_and_the_hooks() {
        let secret = |name| format!("{{apiVersion: v1, kind: Secret, metadata: {{name: {name}}}}}");
        let manifest = format!(
            "---\n# Source: a\n---\napiVersion: v1\nkind: List\nitems: [{}]\n",
            secret("listed")
        );
        let release = decode(&record(&json!({"namespace": "shop", "manifest": manifest, "hooks": [{"manifest": secret("hook")}]}))).unwrap();
        let keys: Vec<_> = release
            .objects
            .all(&Kind::Secret)
            .map(|object| object.key.clone())
            .collect();
        assert_eq!(
            keys,
            ["hook", "listed"].map(|name| Key::new(Kind::Secret, "shop", name))
        );
    }

    #[test]
    fn gives_up_on_a_release_that_is_damaged_or_too_large() {
        assert!(decode(&record(&json!({"manifest": ""}))).is_some());
        assert!(decode(&record(&json!({"manifest": "a: ["}))).is_none());
        assert!(decode(br#"{"data": {"release": "bm90IGd6aXA="}}"#).is_none());
        assert!(
            decode(&record(
                &json!({"chart": " ".repeat(LARGEST_RELEASE as usize)})
            ))
            .is_none()
        );
    }
}
