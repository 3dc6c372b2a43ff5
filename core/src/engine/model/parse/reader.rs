//! The ways in for an object: from the API server, from a Helm release, or from a file.

use std::sync::Arc;

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{Error, IgnoredAny},
};
use serde_json::{Map, Value};

use super::{object, size};
use crate::engine::{
    limits,
    model::{
        Body, FieldPath, Key, Kind, Object, SecretProducers, Segment, TargetRef, Text, Written,
        kubernetes::selector::label_fingerprint,
    },
    placeholder,
};

/// Each costs another parse of its document.
const MOST_TYPED_PLACEHOLDERS: usize = 32;

/// Reads objects as the configuration needs them.
#[derive(Clone, Default)]
pub struct Reader {
    pub producers: SecretProducers,
    /// Whether KEDA's objects are also kept as written, which only custom rules need.
    pub keeps_json: bool,
}

impl Reader {
    /// Reads an object of a known kind. A fault outside `metadata` gives [`Body::Unreadable`].
    pub fn parse<'de, D>(
        &self,
        kind: &Kind,
        json: D,
        default_namespace: &str,
    ) -> Result<Object, D::Error>
    where
        D: Deserializer<'de> + Copy,
    {
        let bare = |body| {
            Ok(Object {
                body,
                ..Object::parse_bare(kind, json, default_namespace)?
            })
        };
        if kind.is_keda() && size::is_too_large(json) {
            return bare(Body::TooLarge);
        }
        let is_producer = kind.is_custom() && self.producers.find(kind).is_some();
        let read = limits::contained(|| {
            if is_producer {
                let expected_secrets = self
                    .producers
                    .expected_secrets(kind, &Value::deserialize(json)?)
                    .into();
                return Ok(Object {
                    expected_secrets,
                    ..bare(Body::Bare)?
                });
            }
            object::read(kind, json, default_namespace)
        });
        let mut object = read
            .and_then(Result::ok)
            .map_or_else(|| bare(Body::Unreadable), Ok)?;
        if self.keeps_json && kind.is_keda() {
            object.json = Some(as_written(json)?);
        }
        Ok(object)
    }

    /// Reads a manifest. `None` if it does not say what it is, or its metadata is malformed.
    pub fn manifest(&self, manifest: &Value, default_namespace: &str) -> Option<Object> {
        let kind = Kind::of(
            manifest.get("apiVersion")?.as_str()?,
            manifest.get("kind")?.as_str()?,
        );
        let kind = self
            .producers
            .find(&kind)
            .map_or(kind, |(known, _)| known.clone());
        let mut object = self.parse(&kind, manifest, default_namespace).ok()?;
        if kind.is_custom() && object.expected_secrets.is_empty() {
            object.expected_secrets = self.producers.expected_secrets(&kind, manifest).into();
        }
        Some(object)
    }

    /// The same for a manifest in a file, where a deploy tool may yet fill in values.
    pub fn file(&self, manifest: &Value, default_namespace: &str) -> Option<Object> {
        let mut object = self.manifest(manifest, default_namespace)?;
        let mut written = Written {
            // What `kubectl get` prints always has it.
            sets_replicas: manifest["spec"]["replicas"].is_number()
                && manifest["metadata"]["uid"].is_null(),
            pod_labels: pod_labels(&object.key.kind, manifest),
            scales: http_target(manifest, &object.key.namespace),
            ..Written::default()
        };
        if manifest["kind"] == "Service" {
            written.routes_to = fingerprints(&manifest["spec"]["selector"]);
        }
        if object.key.kind.is_keda() {
            find_placeholders(manifest, &mut Vec::new(), &mut written.placeholders);
        }
        if object.body == Body::Unreadable
            && let Some(typed) = without_typed_placeholders(&object.key.kind, manifest)
        {
            object = Object {
                json: object.json,
                ..self.manifest(&typed, default_namespace)?
            };
        }
        object.written = Some(Box::new(written));
        Some(object)
    }
}

fn pod_labels(kind: &Kind, manifest: &Value) -> Box<[u32]> {
    let spec = &manifest["spec"];
    let templates = [
        &spec["template"],
        &spec["jobTemplate"]["spec"]["template"],
        &spec["jobTargetRef"]["template"],
    ];
    let pod = templates
        .into_iter()
        .find(|template| template["spec"]["containers"].is_array());
    let pod = pod.or((*kind == Kind::Pod).then_some(manifest));
    pod.map(|pod| fingerprints(&pod["metadata"]["labels"]))
        .unwrap_or_default()
}

fn fingerprints(labels: &Value) -> Box<[u32]> {
    let labels = labels.as_object().into_iter().flatten();
    labels
        .map(|(key, value)| label_fingerprint(key, value.as_str().unwrap_or_default()))
        .collect()
}

fn http_target(manifest: &Value, namespace: &Text) -> Option<Key> {
    let skips =
        &manifest["metadata"]["annotations"]["httpscaledobject.keda.sh/skip-scaledobject-creation"];
    let target = (manifest["kind"] == "HTTPScaledObject" && skips != "true")
        .then(|| &manifest["spec"]["scaleTargetRef"])?;
    Some(TargetRef::deserialize(target).ok()?.key(namespace))
}

/// Without what the API server and controllers add, so that an object reads the same everywhere.
fn as_written<'de, D: Deserializer<'de>>(json: D) -> Result<Arc<str>, D::Error> {
    #[derive(Deserialize, Serialize)]
    struct Whole {
        #[serde(default, skip_serializing, rename = "status")]
        _status: IgnoredAny,
        #[serde(default)]
        metadata: Metadata,
        #[serde(flatten)]
        rest: Map<String, Value>,
    }
    #[derive(Default, Deserialize, Serialize)]
    struct Metadata {
        #[serde(default, skip_serializing, rename = "managedFields")]
        _managed_fields: IgnoredAny,
        #[serde(flatten)]
        rest: Map<String, Value>,
    }
    let mut whole = Whole::deserialize(json)?;
    if let Some(Value::Object(annotations)) = whole.metadata.rest.get_mut("annotations") {
        annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
    }
    Ok(serde_json::to_string(&whole)
        .map_err(D::Error::custom)?
        .into())
}

fn find_placeholders(value: &Value, at: &mut Vec<Segment>, found: &mut Vec<FieldPath>) {
    let mut descend = |segment, value| {
        at.push(segment);
        find_placeholders(value, at, found);
        at.pop();
    };
    match value {
        Value::Object(map) => map
            .iter()
            .for_each(|(key, value)| descend(Segment::Key(key.into()), value)),
        Value::Array(items) => (0..)
            .zip(items)
            .for_each(|(index, item)| descend(Segment::Index(index), item)),
        Value::String(text) if placeholder::is_in(text) => {
            found.push(FieldPath::default().join(at))
        }
        _ => {}
    }
}

/// Drops each placeholder that stands for a number, a boolean or a list, if nothing else is wrong.
fn without_typed_placeholders(kind: &Kind, manifest: &Value) -> Option<Value> {
    use serde_path_to_error::{Deserializer, Segment, Track};

    let mut manifest = manifest.clone();
    for _ in 0..MOST_TYPED_PLACEHOLDERS {
        let mut track = Track::new();
        if object::read(kind, Deserializer::new(&manifest, &mut track), "").is_ok() {
            return Some(manifest);
        }
        let path = track.path();
        let mut segments = path.iter();
        let Segment::Map { key } = segments.next_back()? else {
            return None;
        };
        let parent = segments.try_fold(&mut manifest, |value, segment| match segment {
            Segment::Map { key } => value.get_mut(key),
            Segment::Seq { index } => value.get_mut(index),
            _ => None,
        })?;
        let removed = parent.as_object_mut()?.remove(key)?;
        removed.as_str().filter(|text| placeholder::is_in(text))?;
    }
    None
}
