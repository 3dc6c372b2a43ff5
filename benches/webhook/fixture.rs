//! A real API server that is filled step by step, and that logs scaleguard's calls.

use std::{fs, ops::Range, path::PathBuf, time::Instant};

use futures::{StreamExt, stream};
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::{
    harness::{Cluster, eventually, scratch},
    objects::{self, KUBECTL, NAMESPACE},
};

/// The application that is under review. It has everything but its ScaledObject.
const SUBJECT: &str = "orders-worker";
const WRITERS: usize = 16;

pub struct Fixture {
    pub cluster: Cluster,
    /// The review of a ScaledObject with no fault.
    pub valid: String,
    /// The same, with two letters of its `authenticationRef` swapped.
    pub misspelt: String,
    size: usize,
    audit_log: PathBuf,
    client: kube::Client,
    runtime: Runtime,
}

impl Fixture {
    pub fn start() -> Self {
        eprintln!("Starting etcd and kube-apiserver");
        let (cluster, audit_log) = audited_cluster();
        cluster.install_crds();
        cluster.install_manifests();
        // The benchmark sends every review itself.
        cluster.set_in_each_webhook("objectSelector", &json!({"matchLabels": {"never": "set"}}));
        cluster.create_namespace(NAMESPACE);
        // Every start that is measured then finds its certificate, as all but the first one do.
        let first = cluster.spawn(&[]);
        first.wait_until_ready();
        eventually("the CA is published", || !cluster.ca_bundle().is_empty());

        let runtime = Runtime::new().unwrap();
        let client = runtime.block_on(async {
            let file = Kubeconfig::read_from(&cluster.kubeconfig).unwrap();
            let context = KubeConfigOptions::default();
            let config = kube::Config::from_custom_kubeconfig(file, &context).await;
            let mut config = config.unwrap();
            config.proxy_url = None;
            let client = kube::Client::try_from(config).unwrap();
            for object in objects::dependencies(SUBJECT) {
                create(&client, &object, KUBECTL).await;
            }
            client
        });
        let review = |suffix| {
            let object = objects::scaled_object(SUBJECT, &format!("{SUBJECT}-{suffix}"));
            let dry_run = format!("POST {}&dryRun=All", collection(&object, KUBECTL));
            objects::review(&cluster.api(&dry_run, &object)).to_string()
        };
        Self {
            valid: review("auth"),
            misspelt: review("auht"),
            cluster,
            size: 0,
            audit_log,
            client,
            runtime,
        }
    }

    pub fn grow_to(&mut self, size: usize) {
        eprintln!("Growing to {size} ScaledObjects");
        let client = &self.client;
        self.for_each(self.size..size, async |number| {
            let name = objects::name(number);
            for object in objects::dependencies(&name) {
                create(client, &object, KUBECTL).await;
            }
            let scaled = objects::scaled_object(&name, &format!("{name}-auth"));
            let stored = create(client, &scaled, KUBECTL).await;
            let hpa = objects::hpa(&name, &stored["metadata"]["uid"]);
            create(client, &hpa, "keda").await;
        });
        self.size = size;
    }

    pub fn add(&self, count: usize, objects: impl Fn(usize) -> Vec<Value>) {
        self.for_each(0..count, async |number| {
            for object in objects(number) {
                create(&self.client, &object, KUBECTL).await;
            }
        });
    }

    pub fn add_large_secrets(&self, count: usize) {
        eprintln!("Creating {count} Secrets of 100 KiB");
        self.for_each(0..count, async |number| {
            create(&self.client, &objects::large_secret(number), KUBECTL).await;
        });
    }

    /// The requests that the API server got from scaleguard's ServiceAccount during `work`, but
    /// for the rotator's, which looks at its two objects by the clock.
    pub fn calls_during<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<String>) {
        let read = || fs::read_to_string(&self.audit_log).unwrap();
        let before = read().lines().count();
        assert!(before > 0, "the audit log lacks even the calls at start");
        let outcome = work();
        let describe = |line| {
            let event: Value = serde_json::from_str(line).unwrap_or_default();
            format!("{} {}", event["verb"], event["requestURI"])
        };
        let log = read();
        let is_rotators = |line: &&str| {
            ["scaleguard-tls", "validatingwebhookconfigurations"]
                .iter()
                .any(|name| line.contains(name))
        };
        let calls = log.lines().skip(before).filter(|line| !is_rotators(line));
        (outcome, calls.map(describe).collect())
    }

    fn for_each(&self, numbers: Range<usize>, work: impl AsyncFn(usize)) {
        let started = Instant::now();
        let all = stream::iter(numbers).for_each_concurrent(WRITERS, |number| work(number));
        self.runtime.block_on(all);
        eprintln!("That took {:.1?}", started.elapsed());
    }
}

fn audited_cluster() -> (Cluster, PathBuf) {
    let [policy, log] = ["policy.json", "audit.log"].map(|name| scratch().join(name));
    let rules = json!({
        "apiVersion": "audit.k8s.io/v1",
        "kind": "Policy",
        "omitStages": ["ResponseStarted", "ResponseComplete"],
        "rules": [{"level": "Metadata", "users": ["system:serviceaccount:scaleguard:scaleguard"]}],
    });
    fs::write(&policy, rules.to_string()).unwrap();
    let cluster = Cluster::empty(&[
        &format!("--audit-policy-file={}", policy.display()),
        &format!("--audit-log-path={}", log.display()),
    ]);
    (cluster, log)
}

async fn create(client: &kube::Client, object: &Value, manager: &str) -> Value {
    let request = http::Request::post(collection(object, manager))
        .header("Content-Type", "application/json")
        .body(object.to_string().into_bytes());
    client.request(request.unwrap()).await.unwrap()
}

fn collection(object: &Value, manager: &str) -> String {
    let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap();
    let version = text("/apiVersion");
    let root = if version == "v1" { "api" } else { "apis" };
    let (namespace, kind) = (text("/metadata/namespace"), text("/kind").to_lowercase());
    format!("/{root}/{version}/namespaces/{namespace}/{kind}s?fieldManager={manager}")
}
