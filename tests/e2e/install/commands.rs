//! The commands that the chart's notes and the docs give, run as they are written.

use serde_json::json;

use super::{
    chart::{CHART, text},
    pod,
    programs::Helm,
};
use crate::harness::{Cluster, Tool};

/// The two lines that begin at `start`.
fn script(cluster: &Cluster, text: &str, start: &str) -> Tool {
    let lines = text[text.find(start).expect(start)..].lines().take(2);
    Tool::new("sh")
        .args(["-ec", &Vec::from_iter(lines).join("\n")])
        .env("KUBECONFIG", &cluster.kubeconfig)
}

#[test]
fn the_dry_run_of_the_notes_goes_to_a_namespace_that_is_checked() {
    for values in [
        json!({"webhook": {"excludeNamespaces": ["default"]}}),
        json!({"watchNamespaces": ["scaleguard", "shop"], "config": {"mode": "warn"}}),
    ] {
        let cluster = Cluster::empty(&[]);
        cluster.install_crds();
        cluster.create_namespace("shop");
        let notes = Helm::V4.deploy(&cluster, CHART, &values).ok().stdout;
        cluster.route_service();
        cluster.set_failure_policy("Fail");
        let replica = pod::spawn(&cluster);
        replica.wait_until_ready();
        cluster.wait_until_admitting();
        let answer = script(&cluster, &notes, "echo '").run();
        answer.says("missing-parameter");
    }
}

#[test]
fn uninstalling_with_kustomize_leaves_only_the_namespace() {
    let cluster = Cluster::start();
    drop(cluster.serve(&[]));
    script(&cluster, &text("docs/install.md"), "kubectl delete -k").ok();
    let left = ["get", "-k", "manifests", "--ignore-not-found", "-o=name"];
    assert_eq!(cluster.kubectl(&left).ok().stdout, "namespace/scaleguard\n");
    let namespace = cluster.get("/api/v1/namespaces/scaleguard");
    assert_eq!(namespace["status"]["phase"], "Active");
}
