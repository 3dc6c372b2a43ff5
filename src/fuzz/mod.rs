//! What the targets in `fuzz/` run. Beyond its assertions, each shows that no input panics.

mod seeds;

use std::{io::Write, slice, sync::LazyLock};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write::GzEncoder};
use k8s_openapi::{ByteString, api::core::v1::Secret};
use serde_json::{Value, json, value::to_raw_value};

pub use self::seeds::seed;
use crate::{
    cluster::decode_release,
    config::Config,
    engine::{
        catalog,
        finding::Finding,
        formula::{Problem, variables},
        index::Index,
        installation::Overrides,
        judge,
        model::Object,
        policy::{Action, Decision},
        version::Version,
        world::Files,
    },
    files::{self, Manifests, Source},
    rotator::Stored,
    webhook::{AdmissionReview, Verdict},
    yaml::{self, Node, Span},
};

const HOST: &str = "scaleguard.scaleguard.svc";
const SECRET_KEYS: [&str; 4] = ["ca.crt", "ca.key", "tls.crt", "tls.key"];
/// Parts the values of those keys in an input.
const SEPARATOR: &[u8; 4] = b"\n##\n";

/// Every span lies in the text, and a document means the same once it is written as JSON.
pub fn yaml(data: &[u8]) {
    let text = &String::from_utf8_lossy(data);
    for span in yaml::split(text) {
        match yaml::parse(text, span) {
            Err(error) => assert!(error.position(text).line > 0),
            Ok(node) => {
                assert_spans(&node, text);
                if !node.entries().is_empty() {
                    let value = node.to_value();
                    let again = yaml::values(&value.to_string()).next();
                    assert_eq!(again.unwrap().unwrap(), value);
                }
            }
        }
    }
}

fn assert_spans(node: &Node, text: &str) {
    let assert_inside = |span: Span| assert!(text.get(span.start()..span.end()).is_some());
    assert_inside(node.span);
    for entry in node.entries() {
        assert_inside(entry.key_span);
        assert_spans(&entry.value, text);
    }
    for item in node.items() {
        assert_spans(item, text);
    }
}

/// `check` marks a part of one line. `fix` breaks no document, and has nothing to do a second time.
pub fn files(data: &[u8]) {
    let (source, config) = (Source::new("a.yaml", data.into()), Config::default());
    let mut manifests = Manifests::new("default", &config.overrides);
    manifests.add(source.clone());
    let verdicts = files::Verdict::all(&manifests, &config, true);
    let report = files::Review::new(&manifests, &config, verdicts).report();
    let locations = report.diagnostics.into_iter().flat_map(|one| one.location);
    for excerpt in locations.flat_map(|location| location.excerpt) {
        assert!(excerpt.text.get(excerpt.mark.clone()).is_some());
        assert!(!excerpt.text.contains(['\r', '\n']), "{excerpt:?}");
    }

    let fix = |source: &Source| files::fix(slice::from_ref(source), &config);
    let once = fix(&source);
    let mut fixed = source.clone();
    fixed.text = once.texts.concat();
    assert!(once.count > 0 || fixed.text == source.text);
    let readable = |text| Vec::from_iter(yaml::values(text).map(|value| value.is_ok()));
    assert_eq!(readable(&fixed.text), readable(&source.text));
    assert_eq!(fix(&fixed).texts.concat(), fixed.text);
    files::diff(&mut Vec::new(), "a.yaml", &source.text, &fixed.text).unwrap();
}

/// Parentheses around a whole formula, which KEDA adds, change nothing.
pub fn formula(data: &[u8]) {
    let formula = String::from_utf8_lossy(data);
    if let Ok(names) = variables(&formula) {
        assert!(names.iter().all(|name| formula.contains(name)));
        match variables(&format!("({formula})")) {
            Err(Problem::Unsupported) => {}
            wrapped => assert_eq!(wrapped, Ok(names)),
        }
    }
}

/// A digest answers as its value would.
pub fn values(data: &[u8]) {
    catalog::fuzz::assert_digest_agrees(data);
}

/// A release is read exactly when all of its manifest is, and then holds every object.
pub fn helm(data: &[u8]) {
    decode_release(data, None);
    let record = helm_record(data);
    decode_release(&record, Some(&record));

    let manifest = String::from_utf8_lossy(data);
    let stored = json!({"namespace": "shop", "manifest": manifest}).to_string();
    let release = decode_release(&helm_record(stored.as_bytes()), None);
    let documents: Result<Vec<_>, _> = yaml::values(&manifest).collect();
    assert_eq!(release.is_some(), documents.is_ok());
    for document in documents.iter().flatten() {
        if let (None, Some(object)) = (
            document.get("items"),
            Object::from_manifest(document, "shop"),
        ) {
            assert!(release.as_ref().unwrap().objects.get(&object.key).is_some());
        }
    }
}

fn helm_record(release: &[u8]) -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::none());
    gzip.write_all(release).unwrap();
    let release = BASE64_STANDARD.encode(BASE64_STANDARD.encode(gzip.finish().unwrap()));
    json!({"data": {"release": release}}).to_string().into()
}

/// The answer to a review is JSON, and refuses exactly when a rule does.
pub fn review(data: &[u8]) {
    static CLUSTER: LazyLock<Index> = LazyLock::new(|| {
        let documents = yaml::values(include_str!("../../examples/worker.yaml")).flatten();
        documents
            .filter_map(|document| Object::from_manifest(&document, "default"))
            .collect()
    });
    let Ok(review) = AdmissionReview::parse(data) else {
        return;
    };
    review.user();
    let objects = [review.object(), review.old_object()];
    let findings = objects
        .iter()
        .flatten()
        .flat_map(|object| judged(object, &CLUSTER, None));
    let decide = |finding: Finding| Decision {
        action: if finding.is_error() {
            Action::Deny
        } else {
            Action::Warn
        },
        finding,
    };
    let verdict = Verdict {
        decisions: findings.map(decide).collect(),
        key: review.object().map(|object| object.key),
        in_release: false,
    };
    let answer: Value = serde_json::from_slice(&review.answer(&verdict)).unwrap();
    assert_eq!(answer["response"]["allowed"], !verdict.denies());
}

/// Objects read the same from the wire as from a file. The first byte picks KEDA's version.
pub fn objects(data: &[u8]) {
    let Some((&minor, json)) = data.split_first() else {
        return;
    };
    let manifests: Vec<Value> = serde_json::from_slice(json).unwrap_or_default();
    let read = |manifest| {
        let object = Object::from_manifest(manifest, "default")?;
        let wire = to_raw_value(manifest).unwrap();
        let same = Object::parse(&object.key.kind, &*wire, "default").unwrap();
        assert_eq!((&same.key, &same.body), (&object.key, &object.body));
        Some(object)
    };
    let objects: Vec<_> = manifests.iter().filter_map(read).collect();
    let index = objects.iter().cloned().collect();
    for object in &objects {
        judged(object, &index, Some(Version::v2(u16::from(minor % 24))));
    }
}

/// The findings, none of which may break a line.
fn judged(object: &Object, index: &Index, version: Option<Version>) -> Vec<Finding> {
    let overrides = Overrides {
        version,
        ..Overrides::default()
    };
    let world = Files {
        index,
        complete: true,
    };
    let mut findings = judge(object, &world, &overrides);
    for finding in &mut findings {
        finding.reveal(|_| true);
        let text = format!("{} {} {}", finding.path, finding.message, finding.help);
        assert!(!text.contains(char::is_control), "{text:?}");
    }
    findings
}

/// Whatever is read from the certificate Secret survives being written back.
pub fn certificates(data: &[u8]) {
    let (mut secret, mut rest) = (Secret::default(), data);
    for key in SECRET_KEYS {
        let end = rest
            .windows(SEPARATOR.len())
            .position(|window| window == SEPARATOR);
        let (value, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after.get(SEPARATOR.len()..).unwrap_or_default();
        let values = secret.data.get_or_insert_default();
        values.insert(key.into(), ByteString(value.into()));
    }
    let stored = Stored::read(&secret, HOST);
    let written = stored.patch(&secret).unwrap();
    let again = Stored::read(&serde_json::from_value(written.clone()).unwrap(), HOST);
    assert_eq!(again.patch(&secret).unwrap(), written);
}
