//! The Secret in which Helm keeps one revision of a release.

use std::{
    collections::HashSet,
    io::{BufReader, Read},
    sync::Arc,
    time::Duration,
};

use base64::{engine::general_purpose::STANDARD, read::DecoderReader};
use flate2::read::GzDecoder;
use jiff::Timestamp;
use serde::Deserialize;
use struson::reader::{JsonReader, JsonStreamReader, ValueType};

use super::{manifest, release::Release};
use crate::engine::model::{Body, Key, MetadataKey, Object, Reader, Text};

/// A record is at most 1 MiB, and a chart's text compresses about tenfold.
const LARGEST_RELEASE: u64 = 32 << 20;
/// The most memory for what is kept of releases.
pub const MOST_KEPT: usize = 24 << 20;
/// An interrupted run leaves its record pending for good. Helm itself gives a run five minutes.
const LONGEST_RUN: Duration = Duration::from_hours(1);

/// What the Secret's metadata says.
#[derive(Clone)]
pub struct Record {
    pub release: Text,
    pub number: u64,
    pub secret: Arc<Object>,
}

impl Record {
    pub fn new(secret: Arc<Object>) -> Option<Self> {
        let name = secret.key.name.strip_prefix("sh.helm.release.v1.")?;
        let (release, number) = name.rsplit_once(".v")?;
        Some(Self {
            release: release.into(),
            number: number.parse().ok()?,
            secret,
        })
    }

    pub fn is(&self, status: &str) -> bool {
        self.secret.known_metadata.get(MetadataKey::ReleaseStatus) == Some(status)
    }

    /// Whether an install, an upgrade or a rollback is under way.
    pub fn is_pending(&self) -> bool {
        let written = self.secret.known_metadata.get(MetadataKey::ReleaseTime);
        let written = written.and_then(|seconds| seconds.parse().ok());
        let oldest = (Timestamp::now() - LONGEST_RUN).as_second();
        self.secret.is_pending_release() && written.is_none_or(|seconds: i64| seconds > oldest)
    }
}

#[derive(Deserialize)]
struct Secret<'a> {
    #[serde(borrow)]
    data: SecretData<'a>,
}

#[derive(Deserialize)]
struct SecretData<'a> {
    release: &'a str,
}

/// The pending revision, and what it drops of the deployed one, from the JSON of their Secrets.
/// `None` unless all of it can be read, since an object that is skipped would be reported missing.
pub fn decode(reader: &Reader, pending: &[u8], deployed: Option<&[u8]>) -> Option<Release> {
    let outline = Outline::read(reader, pending)?;
    let before = deployed.and_then(|secret| Outline::read(reader, secret));
    let before = before.unwrap_or_default();
    let mut release = Release::empty(outline.name, outline.namespace);
    let is_needed = |object: &Object| match &object.body {
        Body::Workload(_) => {
            let name = &object.key.name;
            object.operator().is_some()
                || outline.targets.contains(name)
                || before.targets.contains(name)
        }
        _ => true,
    };
    unpack(pending, &mut |piece| {
        manifest::objects(piece, |json, size| {
            // The manifest comes before the hooks, and counts where both have an object.
            let is_repeated = |object: &Object| {
                object.known_metadata.has(MetadataKey::HelmHook)
                    && release.objects.get(&object.key).is_some()
            };
            let object = reader.manifest(json, &release.namespace);
            if let Some(object) = object.filter(|object| is_needed(object) && !is_repeated(object))
            {
                let strings = object.contents().map_or(size.strings, |_| 0);
                release.size += size.fields + strings;
                release.objects.insert(object);
            }
            (release.size <= MOST_KEPT).then_some(())
        })
    })?;

    // Annotations cannot tell for sure what is dropped, since copies carry them too.
    release.dropped = before
        .authentications
        .into_iter()
        .filter(|key| release.objects.get(key).is_none())
        .collect();
    Some(release)
}

/// What a first look at a release's KEDA objects shows.
#[derive(Default)]
struct Outline {
    name: Text,
    namespace: Text,
    /// The names of the workloads that they scale.
    targets: HashSet<Text>,
    /// Those that are not hooks.
    authentications: Vec<Key>,
}

impl Outline {
    fn read(reader: &Reader, secret: &[u8]) -> Option<Self> {
        let (mut outline, mut kept) = (Self::default(), 0);
        let mut note = |object: Object| {
            let target = object
                .scaled()
                .and_then(|spec| spec.scale_target_ref.as_ref());
            outline
                .targets
                .extend(target.map(|target| target.key(&Text::default()).name));
            if object.key.kind.is_authentication()
                && !object.known_metadata.has(MetadataKey::HelmHook)
            {
                outline.authentications.push(object.key);
            }
        };
        let (name, namespace) = unpack(secret, &mut |piece| match piece.contains("keda.sh/") {
            false => Some(()),
            true => manifest::objects(piece, |json, size| {
                let object = reader.manifest(json, "");
                if let Some(object) = object.filter(|object| object.key.kind.is_keda()) {
                    kept += size.fields + size.strings;
                    note(object);
                }
                (kept <= MOST_KEPT).then_some(())
            }),
        })?;
        // A record names its namespace last.
        for key in &mut outline.authentications {
            if key.namespace.is_empty() && key.kind.is_namespaced() {
                key.namespace = namespace.clone();
            }
        }
        (outline.name, outline.namespace) = (name, namespace);
        Some(outline)
    }
}

type EachPiece<'a> = &'a mut dyn FnMut(&str) -> Option<()>;

/// Base64, base64 again, gzip, and JSON with YAML in it. Gives the release's name and namespace.
fn unpack(secret: &[u8], each: EachPiece) -> Option<(Text, Text)> {
    let secret: Secret = serde_json::from_slice(secret).ok()?;
    let encoded = DecoderReader::new(secret.data.release.as_bytes(), &STANDARD);
    let json = GzDecoder::new(DecoderReader::new(encoded, &STANDARD)).take(LARGEST_RELEASE);
    read_fields(&mut JsonStreamReader::new(BufReader::new(json)), each)
}

/// Reads a release, or a hook, which has a `manifest` too.
fn read_fields(json: &mut impl JsonReader, each: EachPiece) -> Option<(Text, Text)> {
    let (mut name, mut namespace) = Default::default();
    json.begin_object().ok()?;
    while json.has_next().ok()? {
        let field = Text::new(json.next_name().ok()?);
        match (field.as_str(), json.peek().ok()?) {
            ("name", ValueType::String) => name = json.next_str().ok()?.into(),
            ("namespace", ValueType::String) => namespace = json.next_str().ok()?.into(),
            ("manifest", ValueType::String) => {
                let text = BufReader::new(json.next_string_reader().ok()?);
                manifest::pieces(text, &mut *each)?;
            }
            ("hooks", ValueType::Array) => {
                json.begin_array().ok()?;
                while json.has_next().ok()? {
                    read_fields(json, each)?;
                }
                json.end_array().ok()?;
            }
            _ => json.skip_value().ok()?,
        }
    }
    json.end_object().ok()?;
    Some((name, namespace))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use base64::Engine;
    use flate2::{Compression, write::GzEncoder};
    use serde_json::{Value, json};

    use super::*;
    use crate::engine::{
        model::Kind,
        testing::{authentication, deployment, document, scaled_object},
    };

    fn record(release: &Value) -> Vec<u8> {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(release.to_string().as_bytes()).unwrap();
        let release = STANDARD.encode(STANDARD.encode(gzip.finish().unwrap()));
        json!({"data": {"release": release}}).to_string().into()
    }

    fn read(release: Value) -> Option<Release> {
        decode(&Reader::default(), &record(&release), None)
    }

    fn keys(release: &Release, kind: Kind) -> Vec<Key> {
        let objects = release.objects.all(&kind);
        objects.map(|object| object.key.clone()).collect()
    }

    #[test]
    fn reads_the_manifest_its_lists_and_the_hooks() {
        let secret = |name| format!("{{apiVersion: v1, kind: Secret, metadata: {{name: {name}}}}}");
        let manifest = format!(
            "---\n# Source: a\n---\napiVersion: v1\nkind: List\nitems: [{}]\n",
            secret("listed")
        );
        let hooks = json!([{"name": "hook", "manifest": secret("hook")}]);
        let stored =
            json!({"name": "a", "namespace": "shop", "manifest": manifest, "hooks": hooks});
        let release = read(stored).unwrap();
        assert_eq!(release.name, "a");
        assert_eq!(
            keys(&release, Kind::Secret),
            ["hook", "listed"].map(|name| Key::new(Kind::Secret, "shop", name))
        );
    }

    #[test]
    fn keeps_only_the_workloads_that_rules_read() {
        let worker = deployment("containers: [{name: app, image: 'keda:2.20.0'}]");
        let named = |name| worker.replace("name: worker", &format!("name: {name}"));
        let manifest =
            named("worker") + &named("web") + &named("keda-operator") + &scaled_object("");
        let release = read(json!({"namespace": "shop", "manifest": manifest})).unwrap();
        assert_eq!(
            keys(&release, Kind::Deployment),
            ["keda-operator", "worker"].map(|name| Key::new(Kind::Deployment, "shop", name))
        );
    }

    #[test]
    fn notes_the_authentications_that_an_upgrade_drops() {
        let named = |metadata| authentication("").replace("name: auth", metadata);
        let of = |manifest: String| record(&json!({"namespace": "shop", "manifest": manifest}));
        let hook = named("name: hook, annotations: {helm.sh/hook: test}");
        let deployed = of(named("name: kept") + &named("name: old") + &hook);
        let release = decode(
            &Reader::default(),
            &of(named("name: kept")),
            Some(&deployed),
        )
        .unwrap();
        let old = Key::new(Kind::TriggerAuthentication, "shop", "old");
        assert_eq!(release.dropped, [old]);
    }

    #[test]
    fn gives_up_on_a_release_that_is_damaged_or_too_large() {
        assert!(read(json!({"manifest": "", "hooks": null})).is_some());
        assert!(read(json!({"manifest": "a: ["})).is_none());
        assert!(read(json!({"hooks": [7]})).is_none());
        assert!(
            decode(
                &Reader::default(),
                br#"{"data": {"release": "bm90IGd6aXA="}}"#,
                None
            )
            .is_none()
        );
        assert!(read(json!({"chart": " ".repeat(LARGEST_RELEASE as usize)})).is_none());

        let spec = format!(
            "spec: {{a: &a {}, b: [{}]}}",
            "x".repeat(1 << 10),
            "*a,".repeat(3 << 10)
        );
        let wide = document("keda.sh/v1alpha1", "ScaledJob", "name: a", &spec);
        assert!(read(json!({"manifest": wide})).is_some());
        assert!(read(json!({"manifest": wide.repeat(9)})).is_none());
    }
}
