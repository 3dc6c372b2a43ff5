//! The first inputs of each target, made from the rules' examples and the catalog's tests.

use std::{fs, path::Path, time::Duration};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use serde_json::{Value, json};

use super::webhook::{HOST, SECRET_KEYS, SEPARATOR, helm_record};
use crate::{
    engine::{model::fingerprint, rules},
    rotator::Stored,
    yaml,
};

pub(super) const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Adds to the target's corpus, before libFuzzer reads it.
pub fn seed(target: &str) {
    let examples = rules::all().flat_map(|rule| [rule.example.bad(), rule.example.good()]);
    let documents = |text: String| Vec::from_iter(yaml::values(&text).flatten());
    let seeds: Vec<Vec<u8>> = match target {
        "yaml" | "files" => examples.map(Vec::from).collect(),
        "helm" => examples
            .flat_map(|manifest| {
                let release = json!({"hooks": [{"manifest": manifest}]}).to_string();
                [
                    helm_record(release.as_bytes()),
                    release.into(),
                    manifest.into(),
                ]
            })
            .collect(),
        "objects" | "engine" => examples
            .flat_map(|text| {
                let json = Value::from(documents(text)).to_string();
                [12, 20, 164].map(|minor| [&[minor], json.as_bytes()].concat())
            })
            .collect(),
        "review" => examples.flat_map(documents).filter_map(review).collect(),
        "formula" => examples
            .flat_map(documents)
            .filter_map(|object| {
                let formula = object.pointer("/spec/advanced/scalingModifiers/formula")?;
                Some(formula.as_str()?.into())
            })
            .collect(),
        "redact" => examples
            .flat_map(|text| {
                let ends = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
                ends.into_iter()
                    .step_by(4)
                    .map(move |at| format!("{}\0{}", &text[..at], &text[at + 1..]).into())
            })
            .chain([r#"Get "http://a/b?c=d": parse "e" value {"token": 'f'}"#.into()])
            .collect(),
        "variables" => {
            vec!["abc\n${A} ${B:=${A}} ${A:1:2} ${A//b/x} ${A^^} ${A#a} ${SECRET%c} $${A}".into()]
        }
        "templates" => vec![super::repository::SETS.into()],
        "tracing" => examples
            .flat_map(|text| {
                let patch = "- {op: add, path: /spec/triggers/-, value: {type: cron}}";
                [
                    [&text, &text, &text, patch].join("\0").into(),
                    [&text, "", "", "", &text, &text].join("\0").into(),
                ]
            })
            .collect(),
        "values" => catalog_values(),
        "certificates" => vec![certificate_secret()],
        _ => Vec::new(),
    };
    assert!(!seeds.is_empty(), "there are no seeds for {target}");
    let corpus = Path::new(ROOT).join("fuzz/corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    for seed in seeds {
        fs::write(corpus.join(format!("seed-{:x}", fingerprint(&seed))), seed).unwrap();
    }
}

fn review(object: Value) -> Option<Vec<u8>> {
    let version = object["apiVersion"].as_str()?.strip_prefix("keda.sh/")?;
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "1",
        "kind": {"group": "keda.sh", "version": version, "kind": object["kind"]},
        "resource": {"group": "keda.sh", "version": version, "resource": "objects"},
        "namespace": "default",
        "operation": "CREATE",
        "userInfo": {"username": "deployer"},
        "object": object,
    }});
    Some(review.to_string().into())
}

/// Every string in the catalog's test cases.
fn catalog_values() -> Vec<Vec<u8>> {
    let mut unseen = Vec::new();
    for file in fs::read_dir(Path::new(ROOT).join("core/tests/catalog")).unwrap() {
        unseen.extend(yaml::values(&fs::read_to_string(file.unwrap().path()).unwrap()).flatten());
    }
    let mut strings = Vec::new();
    while let Some(value) = unseen.pop() {
        match value {
            Value::String(text) => strings.push(text.into()),
            Value::Array(items) => unseen.extend(items),
            Value::Object(entries) => unseen.extend(entries.into_values()),
            _ => {}
        }
    }
    strings
}

/// In the middle of a CA rotation.
fn certificate_secret() -> Vec<u8> {
    let (now, day) = (Timestamp::now(), Duration::from_hours(24));
    let stored = Stored::default().with_new_signer(now, day).unwrap();
    let stored = stored.with_new_leaf(HOST, now, day).unwrap();
    let stored = stored.with_new_signer(now, day).unwrap();
    let secret: Secret = serde_json::from_value(stored.patch(&Secret::default()).unwrap()).unwrap();
    let data = secret.data.unwrap();
    SECRET_KEYS.map(|key| &*data[key].0).join(&SEPARATOR[..])
}
