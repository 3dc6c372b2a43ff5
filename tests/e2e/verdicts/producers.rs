//! Secrets that another project's controller makes, read with the RBAC that the chart gives.

use std::fs;

use serde_json::json;

use crate::{
    fixtures::*,
    harness::{Cluster, eventually, scratch},
};

#[test]
fn built_in_and_configured_producers_count_wherever_they_are() {
    let cluster = Cluster::start();
    let database = json!({
        "group": "example.com",
        "kind": "Database",
        "resource": "databases",
        "makes": [{"name": ["{spec.credentials}"], "keys": ["url"]}],
    });
    let config = json!({"secretMakers": [database]});
    let chart = [
        "template",
        "scaleguard",
        "charts/scaleguard",
        "--namespace=scaleguard",
    ];
    let rbac = cluster
        .helm(&chart)
        .args(["--show-only=templates/rbac.yaml", "--values=-"]);
    let rbac = rbac
        .stdin(&json!({"config": config}).to_string())
        .ok()
        .stdout;
    let apply = ["apply", "--server-side", "--force-conflicts", "-f", "-"];
    cluster.kubectl(&apply).stdin(&rbac).ok();
    let file = scratch().join("config.yaml");
    fs::write(&file, config.to_string()).unwrap();
    let replica = cluster.serve(&["--keda-version=2.20", "--config", file.to_str().unwrap()]);

    let shop = cluster.create_namespace("shop");
    cluster.create("shop", [deployment("worker", json!({}))]);
    let selector = json!({"matchLabels": {"kubernetes.io/metadata.name": "shop"}});
    let external = json!({"target": {"name": "selected"}, "dataFrom": [{}]});
    for (secret, namespace, group, kind, spec) in [
        (
            "configured",
            "shop",
            "example.com",
            "Database",
            json!({"credentials": "configured"}),
        ),
        (
            "producer-app",
            "shop",
            "postgresql.cnpg.io",
            "Cluster",
            json!({}),
        ),
        (
            "delivered",
            "default",
            "secrets.doppler.com",
            "DopplerSecret",
            json!({"managedSecret": {"name": "delivered", "namespace": "shop"}}),
        ),
        (
            "selected",
            "",
            "external-secrets.io",
            "ClusterExternalSecret",
            json!({"namespaceSelectors": [selector], "externalSecretSpec": external}),
        ),
    ] {
        cluster.create("shop", [authentication(secret, secret)]);
        let scaled = stream([scaled_object("worker", [trigger_using(secret)])]);
        let dry_run = || {
            shop.kubectl(&["apply", "--dry-run=server", "-f", "-"])
                .stdin(&scaled)
                .run()
        };
        eventually("the Secret is missed", || {
            dry_run().contains("[auth-source-not-found]")
        });

        let scope = if namespace.is_empty() {
            "Cluster"
        } else {
            "Namespaced"
        };
        cluster.define(definition(group, kind, json!({})).with(json!({"spec": {"scope": scope}})));
        cluster.create(
            namespace,
            [object(&format!("{group}/v1"), kind, "producer", spec)],
        );
        dry_run().quiet();
    }

    let reads = || replica.metric("scaleguard_live_reads_total", &[]);
    let scaled = scaled_object("worker", [trigger_using("selected")]);
    eventually("the producers are watched", || {
        let before = reads();
        cluster.dry_run("shop", &scaled).is_success() && reads() == before
    });
    assert!(!replica.log().contains("cannot watch"), "{}", replica.log());
}
