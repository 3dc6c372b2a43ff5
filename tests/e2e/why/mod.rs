//! `scaleguard why`, for each link of the chain.

mod cluster;
mod controllers;
mod keda;
pub mod metrics_api;
mod names;

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::{
    fixtures::*,
    harness::{Cluster, Namespace, Outcome},
};

/// With no webhook, so that it stores anything, and no controller, so that a status stays as written.
fn quiet_cluster() -> &'static Cluster {
    static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
        let cluster = Cluster::empty(&[]);
        cluster.install_crds();
        cluster
    });
    &CLUSTER
}

pub const METRIC: &str = "s0-rabbitmq-jobs";

/// From `Type=Status Reason message`.
pub fn conditions(lines: &[&str]) -> Value {
    let parsed = lines.iter().map(|line| {
        let (name, rest) = line.split_once('=').unwrap();
        let mut words = rest.splitn(3, ' ').chain(["", ""]);
        json!({"type": name, "status": words.next(), "reason": words.next(), "message": words.next()})
    });
    json!({"conditions": Value::from_iter(parsed)})
}

/// The status that KEDA gives an object whose trigger works.
pub fn ready(active: bool) -> Value {
    let activity = match active {
        true => "Active=True ScalerActive Scaling is performed because triggers are active",
        false => {
            "Active=False ScalerNotActive Scaling is not performed because triggers are not active"
        }
    };
    conditions(&["Ready=True ScaledObjectReady", activity])
        .with(json!({"triggersActivity": {METRIC: {"isActive": active}}}))
}

/// The HPA that KEDA makes for the ScaledObject and Deployment of this name.
fn hpa(name: &str) -> Value {
    let selector = json!({"matchLabels": {"scaledobject.keda.sh/name": name}});
    let metric = json!({
        "metric": {"name": METRIC, "selector": selector},
        "target": {"type": "AverageValue", "averageValue": "5"},
    });
    let spec = json!({
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name},
        "maxReplicas": 100,
        "metrics": [{"type": "External", "external": metric}],
    });
    object(
        "autoscaling/v2",
        "HorizontalPodAutoscaler",
        &format!("keda-hpa-{name}"),
        spec,
    )
    .with(json!({"metadata": {"labels": selector["matchLabels"]}}))
}

fn scaled_job(name: &str) -> Value {
    let job = json!({"template": pods(json!({}))});
    keda(
        "ScaledJob",
        name,
        json!({"jobTargetRef": job, "triggers": [trigger_using("auth")]}),
    )
}

/// A namespace, with the cluster that it is in.
struct Scene<'a> {
    cluster: &'a Cluster,
    namespace: Namespace,
}

impl<'a> Scene<'a> {
    /// With the Secret and the TriggerAuthentication that triggers use.
    fn new(cluster: &'a Cluster) -> Self {
        let scene = Self {
            cluster,
            namespace: cluster.namespace(),
        };
        scene.create([secret("broker", "url"), authentication("auth", "broker")]);
        scene
    }

    /// In the quiet cluster, `worker` at one replica, with 4 messages against a target of 5.
    fn healthy() -> Scene<'static> {
        let scene = Scene::new(quiet_cluster());
        scene.create([deployment("worker", json!({})), worker(), hpa("worker")]);
        scene.set_status(&worker(), ready(true));
        let value = json!({"metric": {"name": METRIC}, "current": {"averageValue": "4"}});
        let metrics = json!([{"type": "External", "external": value}]);
        let status = json!({"currentReplicas": 1, "desiredReplicas": 1, "currentMetrics": metrics});
        scene.set_status(&hpa("worker"), status);
        scene
    }

    fn create(&self, objects: impl IntoIterator<Item = Value>) {
        self.cluster.create(&self.namespace.name, objects);
    }

    fn set_status(&self, object: &Value, status: Value) {
        let request = format!("PATCH {}/status", path(&self.namespace.name, object));
        self.cluster.api(&request, &json!({"status": status}));
    }

    /// A warning as KEDA 2.20 records it, through `events.k8s.io`.
    fn warn(&self, object: &Value, reason: &str, note: &str) {
        let namespace = &self.namespace.name;
        let stored = self.cluster.get(&path(namespace, object))["metadata"].take();
        self.create([json!({
            "apiVersion": "events.k8s.io/v1",
            "kind": "Event",
            "metadata": {"generateName": "keda-"},
            "regarding": {"apiVersion": object["apiVersion"], "kind": object["kind"], "namespace": namespace, "name": stored["name"], "uid": stored["uid"]},
            "eventTime": format!("{:.6}", jiff::Timestamp::now()),
            "reportingController": "keda-operator",
            "reportingInstance": "keda-operator-1",
            "type": "Warning",
            "action": reason,
            "reason": reason,
            "note": note,
        })]);
    }

    fn run(&self, args: &[&str]) -> Outcome {
        let tool = self
            .namespace
            .scaleguard(&["why", "--keda-version", "2.20"]);
        tool.args(args).run().omits(PASSWORD)
    }

    /// Asserts the causes and the exit code, and gives the text.
    #[track_caller]
    fn why(&self, subject: &str, expected: &[&str]) -> Outcome {
        let json = self.run(&[subject, "-o", "json"]);
        assert_eq!(rules(&json, "causes"), expected, "{}", json.stdout);
        let text = self.run(&[subject]);
        assert_eq!(
            [json.code, text.code],
            [Some(i32::from(!expected.is_empty())); 2]
        );
        text
    }
}

#[track_caller]
fn rules(outcome: &Outcome, list: &str) -> Vec<String> {
    assert_ne!(outcome.code, Some(2), "{}", outcome.stderr);
    let json = outcome.json();
    let rules = json[list].as_array().unwrap().iter();
    rules
        .map(|cause| cause["rule"].as_str().unwrap().into())
        .collect()
}
