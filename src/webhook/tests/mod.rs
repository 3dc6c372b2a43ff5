//! Reviews in and responses out, with no API server.

mod admission;
mod callers;
mod changes;
mod message;
mod reads;

use std::{io::Write, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use super::{testing::Client, timeouts};
use crate::{
    cluster::testing::FakeCluster,
    config::Config,
    engine::testing::{authentication, deployment, document, scaled_object},
    yaml,
};

/// A cluster and the webhook in front of it.
struct Scene {
    fake: FakeCluster,
    client: Client,
}

impl Scene {
    /// The Deployment `worker`, and these objects.
    async fn new(yaml: &str) -> Self {
        Self::configured(yaml, Config::default()).await
    }

    async fn configured(yaml: &str, mut config: Config) -> Self {
        config.engine = config.engine.with_version("2.20".parse().ok());
        let fake = FakeCluster::new(&(deployment("containers: [{name: worker}]") + yaml)).await;
        let client = Client::new(&fake, config);
        Self { fake, client }
    }

    /// The response to kubectl's creating the object, in a request with these changes.
    async fn respond(&self, object: &str, changes: Value) -> Value {
        let object = value(object);
        let mut request = json!({
            "uid": "1",
            "kind": {"group": "keda.sh", "version": "v1alpha1", "kind": object["kind"]},
            "resource": {"group": "keda.sh", "version": "v1alpha1", "resource": ""},
            "namespace": "default",
            "operation": "CREATE",
            "options": {"fieldManager": "kubectl-create"},
            "userInfo": {"username": "admin"},
            "object": object,
        });
        json_patch::merge(&mut request, &changes);
        let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
        self.client.post(review.to_string().into()).await.unwrap()
    }

    fn metrics(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.client.registry).unwrap();
        text
    }

    /// `denied RULES`, `would-deny RULE=REASON`, `warned RULES` or `allowed`.
    async fn verdict(&self, object: &str, changes: Value) -> String {
        let response = self.respond(object, changes).await;
        for key in ["denied", "would-deny"] {
            if let Some(rules) = response["auditAnnotations"][key].as_str() {
                assert_eq!(response["allowed"], key != "denied");
                return format!("{key} {rules}");
            }
        }
        let Some(warnings) = response["warnings"].as_array() else {
            return "allowed".into();
        };
        let tags = warnings
            .iter()
            .filter_map(|line| line.as_str()?.rsplit_once("[scaleguard "));
        let mut rules = Vec::from_iter(tags.map(|(_, rule)| rule.trim_end_matches(']')));
        rules.dedup();
        format!("warned {}", rules.join(","))
    }
}

fn value(yaml: &str) -> Value {
    yaml::values(yaml).next().unwrap().unwrap()
}

fn by(manager: &str) -> Value {
    json!({"options": {"fieldManager": manager}})
}

fn update_of(old: &str) -> Value {
    json!({"operation": "UPDATE", "oldObject": value(old)})
}

/// The object with these fields in its metadata.
fn marked(object: &str, metadata: Value) -> String {
    let mut object = value(object);
    json_patch::merge(&mut object["metadata"], &metadata);
    format!("---\n{object}\n")
}

/// The object as the Helm release `shop` applies it.
fn of_release(object: &str) -> String {
    let known_metadata =
        json!({"meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": "default"});
    marked(object, json!({"annotations": known_metadata}))
}

/// Helm's record of the release `shop`.
fn record(status: &str, manifest: &str) -> String {
    let release = json!({"name": "shop", "namespace": "default", "manifest": manifest});
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(release.to_string().as_bytes()).unwrap();
    let packed = BASE64_STANDARD.encode(BASE64_STANDARD.encode(gzip.finish().unwrap()));
    let labels = format!("labels: {{owner: helm, name: shop, status: {status}}}");
    let metadata = format!("name: sh.helm.release.v1.shop.v1, {labels}");
    document(
        "v1",
        "Secret",
        &metadata,
        &format!("data: {{release: '{packed}'}}"),
    )
}

/// A ScaledObject with a RabbitMQ trigger for each of these authentications.
fn using(authentications: &[&str]) -> String {
    let metadata = "metadata: {queueName: jobs, mode: QueueLength, value: '5'}";
    let trigger =
        |name| format!("{{type: rabbitmq, {metadata}, authenticationRef: {{name: {name}}}}}");
    let triggers: Vec<_> = authentications.iter().map(trigger).collect();
    scaled_object(&format!("triggers: [{}]", triggers.join(", ")))
}

/// The authentication `auth`, which takes `host` from the key `url` of the Secret `broker`.
fn auth() -> String {
    authentication("secretTargetRef: [{parameter: host, name: broker, key: url}]")
}

fn broker(key: &str) -> String {
    let data = format!("stringData: {{{key}: 'amqp://broker.example.com'}}");
    document("v1", "Secret", "name: broker", &data)
}

/// A ScaledObject whose error depends on nothing else.
fn deprecated() -> String {
    let metadata = "{podSelector: a=b, value: '1', metricName: pods}";
    scaled_object(&format!(
        "triggers: [{{type: kubernetes-workload, metadata: {metadata}}}]"
    ))
}

fn in_mode(mode: &str) -> String {
    let metadata = format!("name: default, labels: {{scaleguard.io/mode: {mode}}}");
    document("v1", "Namespace", &metadata, "")
}

#[test]
fn lookups_end_well_before_the_api_server_gives_up() {
    let configured = Duration::from_secs(2);
    let shortened = timeouts(Some("timeout=1s"), configured);
    assert_eq!(
        shortened,
        (Duration::from_millis(500), Duration::from_millis(800))
    );
    for query in [None, Some("timeout=10s"), Some("timeout=soon")] {
        assert_eq!(timeouts(query, configured).0, configured);
    }
}
