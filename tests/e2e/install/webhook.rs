//! The ValidatingWebhookConfiguration: what it selects, and who else writes to it.

use serde_json::{Value, json};

use super::{chart::CHART, pod, programs::Helm};
use crate::{
    fixtures::{With, scaled_object, stream, trigger_using},
    harness::{Cluster, WEBHOOKS, eventually},
};

/// Does what AKS's admissions enforcer is documented to do, and says whether it wrote.
fn enforce(cluster: &Cluster) -> bool {
    let stored = cluster.get(WEBHOOKS);
    let is_disabled = |map| stored["metadata"][map]["admissions.enforcer/disabled"] == "true";
    let key = "kubernetes.azure.com/managedby";
    if is_disabled("annotations") || is_disabled("labels") || stored.to_string().contains(key) {
        return false;
    }
    let add = |index| {
        let path = format!("/webhooks/{index}/namespaceSelector/matchExpressions/-");
        json!({"op": "add", "path": path, "value": {"key": key, "operator": "NotIn", "values": ["aks"]}})
    };
    let request = format!("PATCH {WEBHOOKS}?fieldManager=admissionsenforcer");
    cluster.api(&request, &json!([add(0), add(1)]));
    true
}

#[test]
fn on_aks_neither_helm_nor_the_rotator_fights_the_enforcer() {
    let cluster = Cluster::empty(&[]);
    for helm in Helm::BOTH {
        let deploy = || {
            helm.deploy(&cluster, CHART, &json!({}))
                .args(["--reset-values"])
        };
        deploy().ok();
        assert!(!enforce(&cluster));
        deploy().ok();
        helm.on(&cluster, &["uninstall", "scaleguard"]).ok();

        // Without the annotation, the enforcer owns the selectors.
        let enforced =
            json!({"webhook": {"annotations": {"admissions.enforcer/disabled": "false"}}});
        helm.deploy(&cluster, CHART, &enforced).ok();
        assert!(enforce(&cluster));
        let replica = pod::spawn(&cluster);
        eventually("the CA is published", || {
            replica.is_ready() && replica.log().contains("published the caBundle")
        });
        let ca_bundle = cluster.ca_bundle();
        assert!(!enforce(&cluster), "the rotator undid the enforcer's write");

        if helm == Helm::V4 {
            let conflict = deploy().run().says("admissionsenforcer");
            assert!(!conflict.succeeded());
            deploy().args(["--force-conflicts"]).ok();
        }
        for _ in 0..2 {
            deploy().ok();
            assert!(!enforce(&cluster));
        }
        assert_eq!(cluster.ca_bundle(), ca_bundle);
        assert_eq!(replica.log().matches("published the caBundle").count(), 1);
        drop(replica);
        helm.on(&cluster, &["uninstall", "scaleguard"]).ok();
    }
    cluster.kubectl(&["apply", "-k", "manifests"]).ok();
    assert!(!enforce(&cluster));
}

#[test]
fn only_objects_that_match_the_selector_are_checked() {
    let cluster = Cluster::empty(&[]);
    cluster.install_crds();
    let selector =
        json!({"matchExpressions": [{"key": "example.com/unchecked", "operator": "DoesNotExist"}]});
    let annotations =
        json!({"example.com/note": "a: b\n# {{ c }} \"d\"", "example.com/on": "true"});
    let labels = json!({"team": "007", "app.kubernetes.io/name": "other"});
    let values = json!({"webhook": {
        "failurePolicy": "Fail", "objectSelector": selector, "annotations": annotations, "labels": labels,
    }});
    Helm::V4.deploy(&cluster, CHART, &values).ok();
    cluster.route_service();
    let _replica = cluster.serve(&[]);

    let stored = cluster.get(WEBHOOKS);
    for (key, value) in annotations.as_object().unwrap() {
        assert_eq!(stored["metadata"]["annotations"][key], *value);
    }
    let labels = &stored["metadata"]["labels"];
    assert_eq!(labels["team"], "007");
    assert_eq!(labels["app.kubernetes.io/name"], "scaleguard");
    assert_eq!(stored["webhooks"][1]["objectSelector"], selector);

    let namespace = cluster.namespace();
    let apply = |labels: Value| {
        let broken = scaled_object("worker", [trigger_using("absent")]);
        namespace.apply(&stream([
            broken.with(json!({"metadata": {"labels": labels}}))
        ]))
    };
    apply(json!({"team": "shop"})).denied();
    apply(json!({"example.com/unchecked": "yes"})).quiet();
}

#[test]
fn with_every_replica_down_under_fail_nothing_sticks() {
    const FINALIZED: &str = "{apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication, \
        metadata: {name: queue, finalizers: [finalizer.keda.sh]}, spec: {podIdentity: {provider: none}}}";
    let cluster = Cluster::start();
    let namespace = cluster.namespace();
    let apply = || {
        namespace
            .kubectl(&["create", "-f", "-"])
            .stdin(&format!("---\n{FINALIZED}"))
            .run()
    };
    let replica = cluster.serve(&[]);
    apply().ok();
    drop(replica);

    namespace
        .kubectl(&["delete", "ta/queue", "--wait=false"])
        .ok();
    let release = r#"{"metadata": {"finalizers": null}}"#;
    namespace
        .kubectl(&["patch", "ta/queue", "--type=merge", "-p", release])
        .ok();
    namespace
        .kubectl(&["get", "ta/queue"])
        .run()
        .says("NotFound");

    apply().says("failed calling webhook");
    cluster
        .kubectl(&["delete", "validatingwebhookconfiguration", "scaleguard"])
        .ok();
    cluster.wait_until_admitting();
    apply().ok();
}
