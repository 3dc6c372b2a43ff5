//! A cluster in memory, for unit tests and fuzzing. It has no watches, so its cache lags for good.

use std::{collections::BTreeMap, sync::Arc};

use axum::{
    Router,
    body::Bytes,
    response::{IntoResponse, Response},
};
use http::{Method, StatusCode, Uri};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{Cluster, Scope, SecretAccess, cache::State};
use crate::{engine::model::Reader, yaml};

#[derive(Clone)]
pub struct FakeCluster {
    pub cluster: Arc<Cluster>,
    server: Arc<Mutex<Server>>,
}

#[derive(Default)]
struct Server {
    /// By the path of their group and version, their plural, their namespace and their name.
    objects: BTreeMap<[String; 4], Value>,
    revision: u64,
    calls: Vec<String>,
    /// The calls that hold this text get this status.
    failure: Option<(&'static str, StatusCode)>,
}

impl FakeCluster {
    /// Stores and caches the objects, in the namespace `default` unless they name another.
    pub async fn new(yaml: &str) -> Self {
        let server = Arc::new(Mutex::new(Server::default()));
        let shared = server.clone();
        let routes = Router::new().fallback(async move |method: Method, uri: Uri, body: Bytes| {
            shared.lock().answer(&method, &uri, &body)
        });
        let client = kube::Client::new(routes, "default");
        let cluster = Cluster::new(client, Reader::default(), SecretAccess::Watch);
        let fake = Self { cluster, server };
        fake.store(yaml);
        fake.sync().await;
        fake
    }

    /// Brings the cache up to date.
    pub async fn sync(&self) {
        let scope = Scope {
            namespaces: Vec::new(),
            keda_namespace: "keda".into(),
        };
        for collection in self
            .cluster
            .standard_kinds()
            .flat_map(|kind| scope.collections(&kind))
        {
            let listed = self
                .cluster
                .refresh(&collection, collection.selectors())
                .await;
            let state = listed.map_or(State::Unserved, |_| State::Synced);
            self.cluster.cache.write().set_state(&collection, state);
        }
        self.take_calls();
    }

    /// Creates or replaces objects, without the cache's knowledge.
    pub fn store(&self, yaml: &str) {
        for object in yaml::values(yaml) {
            self.server.lock().store(object.unwrap());
        }
    }

    /// The method and path of each call since this was last called.
    pub fn take_calls(&self) -> Vec<String> {
        std::mem::take(&mut self.server.lock().calls)
    }
}

#[cfg(test)]
impl FakeCluster {
    pub fn view(&self) -> super::View {
        let time = std::time::Duration::from_secs(60);
        super::View::new(
            &self.cluster,
            super::Budget {
                time: time * 2,
                time_for_reads: time,
                reads: 128,
            },
        )
    }

    pub fn delete(&self, kind: &str, name: &str) {
        let objects = &mut self.server.lock().objects;
        objects.retain(|key, object| object["kind"] != kind || key[3] != name);
    }

    pub fn stored(&self, kind: &str) -> Vec<Value> {
        let server = self.server.lock();
        let objects = server.objects.values();
        let of_kind = objects.filter(|object| object["kind"] == kind);
        of_kind.cloned().collect()
    }

    pub fn fail(&self, calls_with: &'static str, status: StatusCode) {
        self.server.lock().failure = Some((calls_with, status));
    }

    pub fn recover(&self) {
        self.server.lock().failure = None;
    }
}

impl Server {
    /// Says whether the object is new.
    fn store(&mut self, mut object: Value) -> bool {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (version, kind) = (text(&object["apiVersion"]), text(&object["kind"]));
        let is_namespaced = kind != "Namespace" && !kind.starts_with("Cluster");
        let metadata = &mut object["metadata"];
        if is_namespaced && metadata["namespace"].is_null() {
            metadata["namespace"] = "default".into();
        }
        self.revision += 1;
        metadata["resourceVersion"] = self.revision.to_string().into();
        let plural = kind.to_lowercase() + "s";
        let (namespace, name) = (text(&metadata["namespace"]), text(&metadata["name"]));
        metadata["uid"] = format!("{plural}-{namespace}-{name}").into();
        let key = [version, plural, namespace, name];
        self.objects.insert(key, object).is_none()
    }

    fn answer(&mut self, method: &Method, uri: &Uri, body: &[u8]) -> Response {
        let call = format!("{method} {}", uri.path());
        let failure = self.failure.filter(|(text, _)| call.contains(text));
        self.calls.push(call);
        if let Some((_, status)) = failure {
            return status.into_response();
        }
        if method == Method::POST {
            let object: Value = serde_json::from_slice(body).unwrap();
            return match self.store(object.clone()) {
                true => object.to_string().into_response(),
                false => StatusCode::CONFLICT.into_response(),
            };
        }
        let found = self.get(uri).map(|found| found.to_string());
        found.ok_or(StatusCode::NOT_FOUND).into_response()
    }

    fn get(&self, uri: &Uri) -> Option<Value> {
        let path: Vec<_> = uri.path().split('/').skip(1).collect();
        let (version, rest) = match &path[..] {
            ["apis"] => return Some(self.discovery()),
            ["apis", group, version, rest @ ..] => (format!("{group}/{version}"), rest),
            ["api", version, rest @ ..] => (version.to_string(), rest),
            _ => return None,
        };
        let (namespace, plural, name) = match *rest {
            ["namespaces", namespace, plural, ref name @ ..] => (namespace, plural, name.first()),
            [plural, ref name @ ..] => ("", plural, name.first()),
            [] => return None,
        };
        let mut found = self.objects.iter().filter(|(key, object)| {
            (key[0] == version && key[1] == plural)
                && (namespace.is_empty() || key[2] == namespace)
                && name.is_none_or(|name| key[3] == *name)
                && is_selected(object, uri)
        });
        match name {
            Some(_) => found.next().map(|(_, object)| object.clone()),
            None => Some(json!({"items": Vec::from_iter(found.map(|(_, object)| object))})),
        }
    }

    /// A kind is served from when it has an object.
    fn discovery(&self) -> Value {
        let groups = self.objects.iter().filter_map(|(key, object)| {
            let (group, version) = key[0].split_once('/')?;
            let resource = json!({"resource": key[1], "responseKind": {"kind": object["kind"]}});
            let versions = json!([{"version": version, "resources": [resource]}]);
            Some(json!({"metadata": {"name": group}, "versions": versions}))
        });
        json!({"items": Vec::from_iter(groups)})
    }
}

fn is_selected(object: &Value, uri: &Uri) -> bool {
    let query = percent_decode_str(uri.query().unwrap_or_default()).decode_utf8_lossy();
    let selector = query
        .split('&')
        .find_map(|one| one.strip_prefix("labelSelector="));
    let selector = selector.unwrap_or_default();
    let labels = &object["metadata"]["labels"];
    let mut terms = selector.split(',').filter_map(|term| term.split_once('='));
    terms.all(|(label, value)| match label.strip_suffix('!') {
        Some(label) => labels[label] != value,
        None => labels[label] == value,
    })
}
