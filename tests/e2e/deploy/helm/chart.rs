//! Charts made of fixtures, and what Helm says of them.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::{
    fixtures::{With, stream},
    harness::{Namespace, Outcome, Tool, scratch},
};

/// Charts often repeat a label, which Helm allows.
const SETTINGS: &str = "
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
  labels:
    app: {{ .Chart.Name }}
    app: {{ .Release.Name }}
";

pub fn chart(objects: impl IntoIterator<Item = Value>) -> PathBuf {
    let folder = scratch();
    fs::create_dir(folder.join("templates")).unwrap();
    for (file, text) in [
        ("Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}"),
        ("templates/settings.yaml", SETTINGS),
        ("templates/objects.yaml", &stream(objects)),
    ] {
        fs::write(folder.join(file), text).unwrap();
    }
    folder
}

/// Installs or upgrades the release `shop`.
pub fn deploy(namespace: &Namespace, objects: impl IntoIterator<Item = Value>) -> Tool {
    namespace
        .helm(&["upgrade", "--install", "shop"])
        .args([chart(objects)])
}

pub fn hook(object: Value, events: &str) -> Value {
    object.annotated("helm.sh/hook", events)
}

pub fn renamed(object: Value, name: &str) -> Value {
    object.with(json!({"metadata": {"name": name}}))
}

/// Helm logs a warning in a form of its own, so these go by the tag that each of ours carries.
pub trait Warnings {
    fn passes(self) -> Outcome;
    fn warns_of(self, rule: &str) -> Outcome;
}

impl Warnings for Tool {
    #[track_caller]
    fn passes(self) -> Outcome {
        self.ok().omits("[scaleguard ")
    }

    #[track_caller]
    fn warns_of(self, rule: &str) -> Outcome {
        self.ok().says(&format!("[scaleguard {rule}]"))
    }
}
