//! What the pod is allowed to do, and as whom it runs.

use serde_json::{Value, json};

use super::{
    chart::{CHART, DEPLOYMENT, template, yaml},
    programs::Helm,
};
use crate::harness::{Cluster, shared};

fn may(cluster: &Cluster, verb: &str, resource: &str, namespace: &str, name: &str) -> bool {
    let review = json!({"spec": {
        "user": "system:serviceaccount:scaleguard:scaleguard",
        "resourceAttributes": {"verb": verb, "resource": resource, "namespace": namespace, "name": name},
    }});
    cluster.api(
        "POST /apis/authorization.k8s.io/v1/subjectaccessreviews",
        &review,
    )["status"]["allowed"]
        == true
}

#[test]
fn the_pod_meets_the_restricted_profile() {
    let cluster = &shared().cluster;
    let create = |spec: &Value| {
        let pod = json!({"metadata": {"name": "scaleguard"}, "spec": spec});
        cluster
            .api_server
            .request("POST /api/v1/namespaces/scaleguard/pods?dryRun=All", &pod)
    };
    let mut spec = cluster.get(DEPLOYMENT)["spec"]["template"]["spec"].take();
    assert_eq!(create(&spec).status, 201);
    spec["securityContext"].take();
    assert!(
        create(&spec).body.contains("violates PodSecurity"),
        "the profile is not enforced"
    );
}

#[test]
fn scaleguard_may_write_no_secret_but_its_own() {
    let cluster = &shared().cluster;
    assert!(may(
        cluster,
        "patch",
        "secrets",
        "scaleguard",
        "scaleguard-tls"
    ));
    for verb in ["create", "update", "patch", "delete"] {
        for (namespace, name) in [
            ("scaleguard", ""),
            ("scaleguard", "other"),
            ("keda", "scaleguard-tls"),
        ] {
            assert!(
                !may(cluster, verb, "secrets", namespace, name),
                "{verb} {namespace}/{name}"
            );
        }
    }
}

#[test]
fn the_values_narrow_what_it_may_read() {
    let cluster = Cluster::empty(&[]);
    cluster.create_namespace("shop");
    let values = json!({"watchNamespaces": ["shop"], "secretAccess": "get", "keda": {"watchOperatorPods": false}});
    Helm::V4.deploy(&cluster, CHART, &values).ok();
    assert!(may(&cluster, "get", "secrets", "shop", "any"));
    assert!(may(&cluster, "get", "secrets", "keda", "any"));
    assert!(!may(&cluster, "list", "secrets", "shop", ""));
    assert!(!may(&cluster, "get", "secrets", "default", "any"));
    assert!(!may(&cluster, "list", "pods", "keda", ""));
}

/// OpenShift refuses a pod that asks for an id outside its namespace's range.
#[test]
fn no_pod_asks_for_a_user_or_a_group() {
    let values = json!({"config": yaml("examples/custom-rules.yaml")});
    let rendered = template(&values).ok().says("kind: Job");
    rendered
        .omits("runAsUser")
        .omits("runAsGroup")
        .omits("fsGroup");
}
