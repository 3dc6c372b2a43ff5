//! The Job that compiles custom rules before an install or an upgrade.

use serde_json::{Value, json};

use super::{
    chart::{CHART, DEPLOYMENT, objects, template, yaml},
    nodes::with_nodes,
    programs::Helm,
};
use crate::harness::Cluster;

const CONFIG_MAP: &str = "/api/v1/namespaces/scaleguard/configmaps/scaleguard";

fn with_rule(expression: &str) -> Value {
    json!({"config": {"customRules": [{"id": "cap", "message": "too many", "expression": expression}]}})
}

fn job(values: &Value) -> Option<Value> {
    let mut rendered = objects(template(values)).into_values();
    rendered.find(|object| object["kind"] == "Job")
}

fn restricted_cluster() -> Cluster {
    let cluster = Cluster::empty(&[]);
    let namespace = ["apply", "-f", "manifests/namespace.yaml"];
    cluster.kubectl(&namespace).ok();
    cluster
}

#[test]
fn cel_that_does_not_compile_stops_helm_before_it_changes_anything() {
    let cluster = restricted_cluster();
    let good = json!({"config": yaml("examples/custom-rules.yaml")});
    let bad = with_rule("object.spec.maxReplicaCount <=");
    let jobs = || cluster.kubectl(&["get", "jobs", "-A", "-o=name"]).ok();
    with_nodes(&cluster, 1, || {
        for helm in Helm::BOTH {
            let refuse = || {
                let outcome = helm.deploy(&cluster, CHART, &bad).run();
                let outcome = outcome.says("at 1:31 of the expression");
                assert!(!outcome.succeeded(), "{helm:?}");
            };
            refuse();
            let deployment = ["get", "--raw", DEPLOYMENT];
            cluster.kubectl(&deployment).run().says("NotFound");

            helm.deploy(&cluster, CHART, &good).ok();
            assert_eq!(jobs().stdout.lines().count(), 1, "only the failed Job");
            let installed = cluster.get(CONFIG_MAP);
            refuse();
            assert_eq!(cluster.get(CONFIG_MAP), installed);

            helm.deploy(&cluster, CHART, &with_rule("true")).ok();
            assert_ne!(cluster.get(CONFIG_MAP)["data"], installed["data"]);
            helm.on(&cluster, &["uninstall", "scaleguard"]).ok();
        }
    });
}

#[test]
fn rendered_manifests_apply_again_with_other_rules() {
    let cluster = restricted_cluster();
    for expression in ["true", "true", "1 < 2"] {
        let rendered = template(&with_rule(expression)).ok().says("kind: Job");
        let apply = cluster.kubectl(&["apply", "-f", "-"]);
        apply.stdin(&rendered.stdout).run().quiet();
    }
}

#[test]
fn only_custom_rules_need_the_hook() {
    let mut values = json!({"config": yaml("tests/e2e/install/data/config.yaml")});
    assert!(job(&values).is_some());
    values["config"]["customRules"] = json!([]);
    assert_eq!(job(&values), None);
}

/// Argo CD runs the hook as PreSync, when nothing else of the chart exists yet.
#[test]
fn the_hook_runs_where_the_replicas_do_and_needs_no_other_object() {
    let apart =
        json!([{"topologyKey": "zone", "labelSelector": {"matchLabels": {"team": "platform"}}}]);
    let values = json!({
        "config": with_rule("true")["config"],
        "hostNetwork": true,
        "image": {"repository": "registry.example.com/scaleguard", "pullSecrets": [{"name": "pull"}]},
        "resources": {"limits": {"memory": "1Gi"}},
        "podLabels": {"team": "platform"},
        "nodeSelector": {"pool": "system"},
        "tolerations": [{"operator": "Exists"}],
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": apart}},
    });
    let rendered = objects(template(&values));
    let replica = &rendered["Deployment/scaleguard"]["spec"]["template"];
    let hook = &job(&values).unwrap()["spec"]["template"];
    for field in [
        "/metadata/labels/team",
        "/spec/nodeSelector",
        "/spec/tolerations",
        "/spec/imagePullSecrets",
        "/spec/containers/0/image",
        "/spec/containers/0/resources",
    ] {
        assert_eq!(
            hook.pointer(field).unwrap(),
            replica.pointer(field).unwrap()
        );
    }
    for field in ["serviceAccountName", "configMap", "hostNetwork", "podAnti"] {
        assert!(replica.to_string().contains(field), "{field}");
        assert!(!hook.to_string().contains(field), "{field}");
    }
    let selected = &rendered["Service/scaleguard"]["spec"]["selector"];
    let name = "app.kubernetes.io/name";
    assert_ne!(hook["metadata"]["labels"][name], selected[name]);
}
