//! The Job in which the binary checks the values before an install or an upgrade.

use serde_json::{Value, json};

use super::{
    chart::{CHART, DEPLOYMENT, objects, template, yaml},
    nodes::with_nodes,
    pod,
    programs::Helm,
};
use crate::harness::{Cluster, Tool, shared};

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
fn values_that_the_schema_checks_need_no_hook() {
    let config = json!({"mode": "warn", "customRules": [], "rules": null});
    assert_eq!(job(&json!({"config": config, "gracePeriod": "1m"})), None);
}

#[test]
fn the_hook_refuses_what_would_stop_the_pod() {
    let run = |values: &Value| {
        let args = pod::arguments(&shared().cluster, &job(values).unwrap()["spec"]["template"]);
        let binary = Tool::new(env!("CARGO_BIN_EXE_scaleguard"));
        binary.args(args).run()
    };
    let exception = |field: &str, value: &str| json!({"config": {"exceptions": [{"rules": ["unchecked"], field: value}]}});
    for values in [
        json!({"config": yaml("tests/e2e/install/data/config.yaml")}),
        json!({"certificate": {"lifetime": "1m"}}),
    ] {
        run(&values).ok();
    }
    for (values, cause) in [
        (
            json!({"config": {"rules": {"auth-not-fuond": "warn"}}}),
            "auth-not-fuond",
        ),
        (exception("expires", "2030-02-29"), "expires"),
        (exception("name", "a["), "glob"),
        (
            json!({"certificate": {"caLifetime": "89d"}}),
            "must not exceed",
        ),
    ] {
        assert_eq!(run(&values).says(cause).code, Some(2), "{values}");
    }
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
