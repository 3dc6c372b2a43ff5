//! The ports, and the node's own network.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    chart::{CHART, DEPLOYMENT, pod_spec},
    nodes::{pods, with_nodes},
    pod,
    programs::Helm,
};
use crate::harness::{Cluster, HOST, eventually, free_address, http, while_repeating};

#[test]
fn the_service_the_probes_and_the_policy_follow_the_ports() {
    let cluster = Cluster::empty(&[]);
    let [webhook, admin] = [(); 2].map(|()| free_address());
    let mut values =
        json!({"networkPolicy": {"enabled": true, "webhookFrom": [{"podSelector": {}}]}});
    Helm::V4.deploy(&cluster, CHART, &values).ok();
    values["ports"] = json!({"webhook": webhook.port(), "admin": admin.port()});
    Helm::V4.deploy(&cluster, CHART, &values).ok();

    let container = &cluster.get(DEPLOYMENT)["spec"]["template"]["spec"]["containers"][0];
    let number = |name: &Value| {
        let mut ports = container["ports"].as_array().unwrap().iter();
        ports.find(|port| port["name"] == *name).unwrap()["containerPort"].clone()
    };
    let service = cluster.get("/api/v1/namespaces/scaleguard/services/scaleguard");
    let policy = "/apis/networking.k8s.io/v1/namespaces/scaleguard/networkpolicies/scaleguard";
    let policy = cluster.get(policy);
    for (index, (outer, inner)) in [(443, webhook), (8080, admin)].into_iter().enumerate() {
        let port = &service["spec"]["ports"][index];
        assert_eq!(port["port"], outer);
        assert_eq!(number(&port["targetPort"]), inner.port());
        let allowed = &policy["spec"]["ingress"][index]["ports"][0]["port"];
        assert_eq!(*allowed, inner.port());
    }

    let _replica = pod::spawn(&cluster);
    for probe in ["livenessProbe", "readinessProbe"] {
        let request = &container[probe]["httpGet"];
        assert_eq!(number(&request["port"]), admin.port());
        eventually(&format!("the {probe} passes"), || {
            http::get(admin, request["path"].as_str().unwrap()).is_ok_and(|it| it.is_success())
        });
    }
    http::connect_tls(webhook, HOST, http::tls_config(&cluster.ca_bundle(), None)).unwrap();
}

#[test]
fn extra_args_may_give_the_address() {
    let values =
        json!({"ports": {"webhook": 10250, "admin": 9580}, "extraArgs": ["--listen=[::]:10250"]});
    assert_eq!(
        pod_spec(&values)["containers"][0]["args"],
        json!([
            "serve",
            "--admin-listen=[::]:9580",
            "--several-replicas",
            "--listen=[::]:10250"
        ])
    );
}

#[test]
fn with_host_network_a_rollout_ends_on_as_many_nodes_as_replicas() {
    let cluster = Cluster::empty(&[]);
    let kubectl = |args: &[&str]| cluster.kubectl(args).args(["--namespace=scaleguard"]);
    kubectl(&["apply", "-f", "manifests/namespace.yaml"]).ok();
    // KEDA's webhook, which needs the node's network for the same reason.
    for node in ["node-0", "node-1"] {
        let ports = [9443, 8080, 8081].map(|port| json!({"containerPort": port}));
        let containers = json!([{"name": "keda", "image": "keda", "ports": ports}]);
        let spec = json!({"nodeName": node, "hostNetwork": true, "containers": containers});
        let pod = json!({"metadata": {"name": node}, "spec": spec});
        cluster.api("POST /api/v1/namespaces/keda/pods", &pod);
    }
    let rollout = || kubectl(&["rollout", "status", "deploy/scaleguard", "--timeout=2m"]).ok();
    let wait_for_a_port_clash = || {
        eventually("a pod has no node", || {
            json!(pods(&cluster)).to_string().contains("free ports")
        });
    };
    let running_nodes = || {
        let is_running = |pod: &Value| {
            pod["status"]["phase"] == "Running" && pod["metadata"]["deletionTimestamp"].is_null()
        };
        let running = pods(&cluster).into_iter().filter(is_running);
        BTreeSet::from_iter(running.map(|pod| pod["spec"]["nodeName"].to_string())).len()
    };

    with_nodes(&cluster, 2, || {
        let mut values = json!({"hostNetwork": true, "ports": {"webhook": 9443}});
        let install = Helm::V4.deploy(&cluster, CHART, &values).ok();
        install.says("violate PodSecurity").says("KEDA's own pods");
        let [enforce, warn] =
            ["enforce", "warn"].map(|mode| format!("pod-security.kubernetes.io/{mode}=privileged"));
        kubectl(&["label", "ns/scaleguard", "--overwrite", &enforce, &warn]).ok();
        wait_for_a_port_clash();

        values = json!({"hostNetwork": true});
        let upgrade = Helm::V4.deploy(&cluster, CHART, &values).ok();
        upgrade.omits("Warning");
        rollout();
        assert_eq!(running_nodes(), 2);
        let spec = &pods(&cluster)[0]["spec"];
        assert_eq!(spec["dnsPolicy"], "ClusterFirstWithHostNet");

        values["log"] = json!({"level": "debug"});
        while_repeating(
            || assert!(running_nodes() > 0),
            || {
                Helm::V4.deploy(&cluster, CHART, &values).ok();
                rollout();
            },
        );
        assert_eq!(running_nodes(), 2);

        // The default strategy would have hung.
        let surge =
            json!({"spec": {"strategy": {"rollingUpdate": {"maxUnavailable": 0, "maxSurge": 1}}}});
        cluster.api(&format!("PATCH {DEPLOYMENT}"), &surge);
        kubectl(&["rollout", "restart", "deploy/scaleguard"]).ok();
        wait_for_a_port_clash();
    });
}
