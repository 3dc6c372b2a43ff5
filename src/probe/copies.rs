//! The objects through which KEDA tries one trigger.
//!
//! Each trigger has its own, since KEDA's errors do not say which trigger they are of. They all have
//! new names, so nothing that exists is touched, and one Job owns them, so the cluster removes them.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use serde_json::{Map, Value, json};

use super::{
    answer::Answer,
    original::{Definitions, Original},
};
use crate::engine::{
    model::{Key, Kind, MetadataKey, PROBE_PREFIX, Trigger},
    placeholder,
};

const LABEL: &str = "scaleguard.io/probe";
/// How much longer than the timeout the owner lasts.
const MARGIN: Duration = Duration::from_secs(15);
/// What KEDA reads of a pod, and what admission policies commonly ask of one.
const OF_POD: [&str; 2] = ["serviceAccountName", "securityContext"];
const OF_CONTAINER: [&str; 6] = [
    "name",
    "image",
    "env",
    "envFrom",
    "resources",
    "securityContext",
];

pub struct Copies {
    /// Of the ScaledObject. The owner and the stand-in have the same name.
    pub key: Key,
    /// A Job that runs no pod, fails at its deadline, and is then deleted with all that it owns.
    pub owner: Value,
    /// In the order in which to create them, the ScaledObject last.
    pub owned: Vec<Value>,
    /// What they refer to, and take from the cluster.
    pub from_cluster: Vec<Key>,
    /// Whether the value comes as the result of a formula.
    pub is_formula: bool,
}

struct Builder<'a, 'u> {
    original: &'a Original<'a>,
    files: Definitions<'a, 'u>,
    name: String,
    copied: HashMap<Key, String>,
    owned: Vec<Value>,
    from_cluster: Vec<Key>,
}

impl Copies {
    pub fn new(
        original: &Original,
        index: usize,
        pod: &Value,
        files: Definitions,
        timeout: Duration,
    ) -> Result<Self, Answer> {
        let (written, spec) = (&original.triggers()[index], &original.json["spec"]);
        let mut trigger = pick(
            &spec["triggers"][index],
            &[
                "type",
                "name",
                "metadata",
                "metricType",
                "authenticationRef",
            ],
        );
        if written.is_resource() {
            return Err(Answer::OfPods);
        }
        let name = format!(
            "{PROBE_PREFIX}{:010x}",
            RandomState::new().hash_one(()) >> 24
        );
        let mut builder = Builder {
            original,
            files,
            name: name.clone(),
            copied: HashMap::new(),
            owned: Vec::new(),
            from_cluster: Vec::new(),
        };
        let namespace = &original.object.key.namespace;
        ensure_filled_in(&trigger, "the trigger")?;
        if let Some(key) = written.authentication(namespace)
            && let Some(copy) = builder.authentication(key)?
        {
            trigger["authenticationRef"] = json!({"name": copy});
        }
        if written.reads_empty_as_zero() && trigger["metadata"].is_object() {
            trigger["metadata"]["ignoreNullValues"] = "false".into();
        }
        let template = builder.template(pod, written)?;

        let scaled = original.object.scaled();
        let mut copy = pick(spec, &["minReplicaCount", "maxReplicaCount"]);
        // A ScaledJob's counts mean something else.
        if original.object.key.kind == Kind::ScaledJob || !original.object.has_known_counts() {
            copy = json!({});
        }
        copy["pollingInterval"] = 5.into();
        copy["scaleTargetRef"] = json!({"name": name});
        if let Some(container) = scaled.and_then(|scaled| scaled.env_container()) {
            copy["scaleTargetRef"]["envSourceContainerName"] = container.as_str().into();
        }
        // Only the input of a formula may lack a target.
        let is_formula = scaled.is_some_and(|scaled| scaled.modifiers().is_some());
        if is_formula {
            trigger["name"] = "input".into();
            copy["advanced"] = json!({"scalingModifiers": {"formula": "input", "target": "1"}});
        }
        copy["triggers"] = json!([trigger]);

        let mut job = json!({
            "parallelism": 0,
            "activeDeadlineSeconds": (timeout + MARGIN).as_secs(),
            "ttlSecondsAfterFinished": 0,
            "template": template,
        });
        job["template"]["spec"]["restartPolicy"] = "Never".into();
        let mut owner = builder.object("batch/v1", "Job", &name, json!({"spec": job}));
        // With no owner of its own and a release's labels, a GitOps tool would claim it.
        owner["metadata"]["labels"] = json!({LABEL: name});
        // A Deployment that is paused from the start gets no ReplicaSet, whatever its count.
        let stand_in = json!({"paused": true, "replicas": 0, "selector": {"matchLabels": {LABEL: name}}, "template": template});
        let stand_in = builder.object("apps/v1", "Deployment", &name, json!({"spec": stand_in}));
        let copy = builder.keda_object("ScaledObject", &name, &original.json, copy);
        builder.owned.extend([stand_in, copy]);
        Ok(Self {
            key: Key::new(Kind::ScaledObject, namespace.clone(), name),
            owner,
            owned: builder.owned,
            from_cluster: builder.from_cluster,
            is_formula,
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &Value> {
        [&self.owner].into_iter().chain(&self.owned)
    }
}

impl Builder<'_, '_> {
    /// It has the original's labels, by which KEDA's operator and admission policies may select.
    fn object(&self, api_version: &str, kind: &str, name: &str, mut body: Value) -> Value {
        let object = self.original.object;
        let labels = (object.labels.iter())
            .filter(|(label, value)| !label.contains("keda.sh/") && !placeholder::is_in(value))
            .map(|(label, value)| (label.to_string(), Value::from(value.as_str())));
        let labels = Map::from_iter(labels.chain([(LABEL.into(), self.name.as_str().into())]));
        (body["apiVersion"], body["kind"]) = (api_version.into(), kind.into());
        body["metadata"] =
            json!({"name": name, "namespace": object.key.namespace, "labels": labels});
        body
    }

    fn keda_object(&self, kind: &str, name: &str, original: &Value, spec: Value) -> Value {
        let mut object = self.object("keda.sh/v1alpha1", kind, name, json!({"spec": spec}));
        object["metadata"]["annotations"] = pick(
            &original["metadata"]["annotations"],
            &[MetadataKey::Ignore.name()],
        );
        object
    }

    /// The name of its copy, or `None` where the cluster's is used.
    fn authentication(&mut self, key: Key) -> Result<Option<String>, Answer> {
        let json = self.original.in_files(self.files, &key);
        let mut spec = json
            .as_ref()
            .map_or(Value::Null, |json| json["spec"].clone());
        // The cluster kind reads in KEDA's namespace, whose Secrets are not to be copied out of it.
        let mut is_bound = spec
            .get("filePath")
            .or(spec.get("boundServiceAccountToken"))
            .is_some();
        each_reference(&mut spec, &mut |_, _| is_bound = true);
        let Some(json) = json.filter(|_| key.kind.is_namespaced() || !is_bound) else {
            self.from_cluster.push(key);
            return Ok(None);
        };
        ensure_filled_in(&spec, &key.to_string())?;
        self.redirect(&mut spec);
        self.owned
            .push(self.keda_object("TriggerAuthentication", &self.name, &json, spec));
        Ok(Some(self.name.clone()))
    }

    /// Its only label is its own, so no Service selects it.
    fn template(&mut self, pod: &Value, trigger: &Trigger) -> Result<Value, Answer> {
        let containers = pod["containers"].as_array().into_iter().flatten();
        let mut containers = Vec::from_iter(containers.map(|own| pick(own, &OF_CONTAINER)));
        if containers.is_empty() {
            containers.push(json!({"name": "none"}));
        }
        for container in &mut containers {
            if container["image"].as_str().is_none_or(placeholder::is_in) {
                container["image"] = "never-pulled".into();
            }
            if has_placeholder(&container["resources"]) {
                container["resources"] = json!({});
            }
            let is_read = |variable: &&Value| {
                let mut parameters = trigger.metadata.iter();
                parameters.any(|(name, value)| {
                    name.ends_with("FromEnv") && variable["name"] == value.as_str()
                })
            };
            let mut read = container["env"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(is_read);
            read.try_for_each(|variable| ensure_filled_in(variable, "a variable that it reads"))?;
        }
        let mut spec = pick(pod, &OF_POD);
        spec["containers"] = containers.into();
        self.redirect(&mut spec);
        Ok(json!({"metadata": {"labels": {LABEL: self.name}}, "spec": spec}))
    }

    /// Points each reference to a Secret or ConfigMap that the files have at a copy of that.
    fn redirect(&mut self, spec: &mut Value) {
        each_reference(spec, &mut |kind, reference| {
            let name = reference["name"].as_str().unwrap_or_default();
            let key = Key::new(kind, self.original.object.key.namespace.clone(), name);
            match self.copy_of(&key) {
                Some(copy) => reference["name"] = copy.into(),
                None if reference["optional"] == true || self.from_cluster.contains(&key) => {}
                None => self.from_cluster.push(key),
            }
        });
    }

    /// One that is encrypted, or that something else fills in, is of use only as the cluster has it.
    fn copy_of(&mut self, key: &Key) -> Option<String> {
        if !self.copied.contains_key(key) {
            let json = self.original.in_files(self.files, key)?;
            let contents = pick(&json, &["data", "stringData", "binaryData"]);
            let is_empty = strings(&contents).iter().all(|value| value.is_empty());
            if is_empty || has_placeholder(&contents) || json.get("sops").is_some() {
                return None;
            }
            let name = format!("{}-{}", self.name, self.copied.len());
            self.owned
                .push(self.object("v1", key.kind.name(), &name, contents));
            self.copied.insert(key.clone(), name);
        }
        self.copied.get(key).cloned()
    }
}

/// Visits each `{name: …}` that names a Secret or ConfigMap, in a pod or an authentication.
fn each_reference(value: &mut Value, visit: &mut dyn FnMut(Kind, &mut Value)) {
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| each_reference(item, visit)),
        Value::Object(fields) => {
            for (field, value) in fields {
                let kind = match &**field {
                    "secretRef" | "secretKeyRef" | "secretTargetRef" => Kind::Secret,
                    "configMapRef" | "configMapKeyRef" | "configMapTargetRef" => Kind::ConfigMap,
                    _ => {
                        each_reference(value, visit);
                        continue;
                    }
                };
                let references = match value {
                    Value::Array(items) => items,
                    one => std::slice::from_mut(one),
                };
                let named = references.iter_mut().filter(|own| own["name"].is_string());
                named.for_each(|reference| visit(kind.clone(), reference));
            }
        }
        _ => {}
    }
}

fn pick(object: &Value, fields: &[&str]) -> Value {
    let present = fields
        .iter()
        .filter_map(|&field| Some((field.to_owned(), object.get(field)?.clone())));
    Map::from_iter(present).into()
}

pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn has_placeholder(value: &Value) -> bool {
    strings(value).into_iter().any(placeholder::is_in)
}

fn ensure_filled_in(value: &Value, what: &str) -> Result<(), Answer> {
    match has_placeholder(value) {
        true => Err(Answer::NotTried(format!(
            "{what} has a value that is filled in later; pass the final manifests to `probe -`"
        ))),
        false => Ok(()),
    }
}
