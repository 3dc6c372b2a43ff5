//! `scaleguard probe`, with the webhook and Kubernetes' controllers. The tests write the statuses that
//! KEDA 2.20.2 writes; `real_keda` has KEDA itself.

use std::{
    fs,
    path::{Path, PathBuf},
    thread,
};

use serde_json::{Value, json};

use crate::{
    fixtures::*,
    harness::{
        Cluster, Namespace, Outcome, Tool, eventually,
        process::{Process, command},
        scratch,
    },
    why::{METRIC, conditions, metrics_api, ready},
};

pub fn file(objects: impl IntoIterator<Item = Value>) -> PathBuf {
    let path = scratch().join("app.yaml");
    fs::write(&path, stream(objects)).unwrap();
    path
}

/// The objects of a kind that `probe` has made.
fn copies(cluster: &Cluster, namespace: &Namespace, kind: &str) -> Vec<Value> {
    let (group, plural) = kind.rsplit_once('/').unwrap();
    let list = cluster.get(&format!("/{group}/namespaces/{}/{plural}", namespace.name));
    let is_copy = |object: &&Value| {
        object["metadata"]["name"]
            .as_str()
            .unwrap()
            .contains("scaleguard-probe-")
    };
    list["items"]
        .as_array()
        .unwrap()
        .iter()
        .filter(is_copy)
        .cloned()
        .collect()
}

const SCALED_OBJECTS: &str = "apis/keda.sh/v1alpha1/scaledobjects";

pub fn is_clean(cluster: &Cluster, namespace: &Namespace) -> bool {
    let kinds = [
        SCALED_OBJECTS,
        "apis/keda.sh/v1alpha1/triggerauthentications",
        "apis/autoscaling/v2/horizontalpodautoscalers",
        "apis/apps/v1/deployments",
        "apis/apps/v1/replicasets",
        "apis/batch/v1/jobs",
        "api/v1/secrets",
        "api/v1/configmaps",
    ];
    kinds
        .iter()
        .all(|kind| copies(cluster, namespace, kind).is_empty())
}

/// Starts a probe, and kills it once its copy exists.
pub fn kill_midway(cluster: &Cluster, namespace: &Namespace, file: &Path, flags: &[&str]) -> Value {
    let mut probe = command(env!("CARGO_BIN_EXE_scaleguard"));
    probe
        .arg("probe")
        .arg(file)
        .args(flags)
        .env("KUBECONFIG", &namespace.kubeconfig);
    let probe = Process::spawn(&mut probe, &scratch().join("probe.log"));
    let copy = await_copy(cluster, namespace);
    probe.signal("KILL");
    copy
}

fn await_copy(cluster: &Cluster, namespace: &Namespace) -> Value {
    let all = || copies(cluster, namespace, SCALED_OBJECTS);
    eventually("there is a copy", || !all().is_empty());
    all().remove(0)
}

fn probe(namespace: &Namespace, objects: impl IntoIterator<Item = Value>) -> Tool {
    namespace
        .scaleguard(&["probe", "--keda-version", "2.20"])
        .args([file(objects)])
}

/// Runs a probe, and gives its one copy this status.
fn answered(
    cluster: &Cluster,
    namespace: &Namespace,
    probe: Tool,
    status: impl FnOnce(&Value) -> Value,
) -> Outcome {
    let running = thread::spawn(|| probe.run());
    let copy = await_copy(cluster, namespace);
    let status = status(&copy).with(json!({"externalMetricNames": [METRIC]}));
    cluster.api(
        &format!("PATCH {}/status", path(&namespace.name, &copy)),
        &json!({"status": status}),
    );
    let outcome = running.join().unwrap().omits(PASSWORD);
    eventually("the copies are gone", || is_clean(cluster, namespace));
    outcome
}

fn application() -> impl Iterator<Item = Value> {
    dependencies().into_iter().chain([worker()])
}

#[test]
fn triggers_are_tried_through_copies_that_leave_nothing() {
    let cluster = Cluster::start();
    let _replica = cluster.serve(&["--keda-version", "2.20", "--grace-period", "1s"]);
    let namespace = cluster.namespace();
    let refused = probe(&namespace, application())
        .run()
        .says("external metrics API");
    assert_eq!(refused.says("nothing was created").code, Some(2));
    metrics_api::start(&cluster);
    // Its pods would count as the probe's.
    cluster.api(
        "DELETE /apis/apps/v1/namespaces/scaleguard/deployments/scaleguard",
        &Value::Null,
    );
    let _controllers = cluster.start_controllers();

    a_value_and_a_failure(&cluster, &namespace);
    permissions_come_first(&cluster, &namespace);
    let copy = kill_midway(
        &cluster,
        &namespace,
        &file(application()),
        &["--timeout", "5"],
    );
    the_webhook_has_no_way_round(&cluster, &namespace, copy);
    eventually("the cluster has removed the copies", || {
        is_clean(&cluster, &namespace)
    });
    assert_eq!(cluster.requests("POST", "pods"), 0);
    assert!(cluster.requests("POST", "jobs") > 0);
    let events = cluster.get(&format!("/api/v1/namespaces/{}/events", namespace.name));
    assert!(!events.to_string().contains("ScalingBroken"), "{events}");
}

fn a_value_and_a_failure(cluster: &Cluster, namespace: &Namespace) {
    let works = answered(
        cluster,
        namespace,
        probe(namespace, application()),
        |copy| {
            let [secret] = &*copies(cluster, namespace, "api/v1/secrets") else {
                panic!("not one Secret")
            };
            let authentication = copies(
                cluster,
                namespace,
                "apis/keda.sh/v1alpha1/triggerauthentications",
            )
            .remove(0);
            assert_eq!(
                copy["spec"]["triggers"][0]["authenticationRef"]["name"],
                authentication["metadata"]["name"]
            );
            assert_eq!(
                authentication["spec"]["secretTargetRef"][0]["name"],
                secret["metadata"]["name"]
            );
            ready(true)
        },
    );
    (works.ok().says(r#"Creating in context "test""#))
        .says("ok: trigger 0 (rabbitmq): the value is 42; active; that gives 9 replicas");

    let error = "Ready=False ScaledObjectCheckFailed failed to ensure HPA is correctly created for ScaledObject: error establishing connection to RabbitMQ: dial tcp: lookup broker.example.com on 127.0.0.1:53: no such host";
    let fails = answered(cluster, namespace, probe(namespace, application()), |_| {
        conditions(&[error])
    });
    let fails = fails.omits("broker.example.com");
    // The first line has the names of a scratch folder and of the namespace.
    insta::assert_snapshot!(fails.stdout.split_once('\n').unwrap().1);
    assert_eq!(fails.code, Some(1));

    let ignored = probe(namespace, application())
        .args(["--timeout", "2"])
        .run();
    assert_eq!(ignored.says("did not act on its copy").code, Some(2));
    eventually("the copies are gone", || is_clean(cluster, namespace));
}

fn permissions_come_first(cluster: &Cluster, namespace: &Namespace) {
    let server = &cluster.api_server;
    let kubeconfig = server.kubeconfig(server.address, &cluster.token(), &namespace.name);
    let before = cluster.requests("POST", "jobs");
    let outcome = probe(namespace, application())
        .env("KUBECONFIG", kubeconfig)
        .run();
    let outcome = outcome
        .says("create jobs.batch")
        .says("create secrets")
        .says("list *.external.metrics.k8s.io");
    assert_eq!(
        (outcome.code, cluster.requests("POST", "jobs")),
        (Some(2), before)
    );
}

fn the_webhook_has_no_way_round(cluster: &Cluster, namespace: &Namespace, copy: Value) {
    let name = "scaleguard-probe-forged";
    let metadata =
        json!({"name": name, "uid": null, "resourceVersion": null, "managedFields": null});
    let spec = json!({"scaleTargetRef": {"name": name}, "triggers": [queue_trigger()]});
    let response = cluster.dry_run(
        &namespace.name,
        &copy.with(json!({"metadata": metadata, "spec": spec})),
    );
    assert!(response.body.contains("denied the request"), "{response:?}");
}

#[test]
fn a_dry_run_shows_the_copies_without_credentials() {
    let namespace = crate::harness::shared().cluster.namespace();
    let env = json!({"env": [{"name": "URL", "value": PASSWORD}], "envFrom": [{"secretRef": {"name": "sealed"}}]});
    let inline = queue_trigger()
        .with(json!({"metadata": {"host": format!("amqp://app:{PASSWORD}@broker")}}));
    let later = queue_trigger().with(json!({"metadata": {"host": "${BROKER}"}}));
    let job = json!({"jobTargetRef": {"template": pods(env)}, "triggers": [trigger_using("auth"), inline, later]});
    let sealed =
        secret("sealed", "url").with(json!({"stringData": {"url": "ENC[AES256_GCM,data:abc]"}}));
    let objects = [
        keda("ScaledJob", "report", job),
        secret("broker", "url"),
        sealed,
        authentication("auth", "broker"),
    ];
    let shown = probe(&namespace, objects)
        .args(["--dry-run"])
        .ok()
        .omits(PASSWORD)
        .says("Would create")
        .says("would not be tried");

    let list = shown.json();
    let items = list["items"].as_array().unwrap();
    let kinds = Vec::from_iter(items.iter().map(|own| own["kind"].as_str().unwrap()));
    let expected =
        "Job Secret TriggerAuthentication Deployment ScaledObject Job Deployment ScaledObject";
    assert_eq!(kinds.join(" "), expected);
    let template = &items[3]["spec"]["template"];
    assert_eq!(
        template["metadata"]["labels"],
        json!({"scaleguard.io/probe": items[0]["metadata"]["name"]})
    );
    assert_eq!(
        template["spec"]["containers"][0]["envFrom"][0]["secretRef"]["name"],
        "sealed"
    );
    assert!(is_clean(&crate::harness::shared().cluster, &namespace));
}
