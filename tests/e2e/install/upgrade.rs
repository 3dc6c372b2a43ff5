//! From an install through an upgrade and a rollback to an uninstall.

use serde_json::json;

use super::{chart::CHART, pod, programs::Helm};
use crate::{
    fixtures::{scaled_object, stream, trigger_using},
    harness::{Cluster, pki::Authority, while_repeating},
};

const SECRET: &str = "/api/v1/namespaces/scaleguard/secrets/scaleguard-tls";

fn upgrade_keeps_the_certificate(before: Helm, after: Helm) {
    let cluster = Cluster::empty(&[]);
    cluster.install_crds();
    let shop = cluster.create_namespace("shop");
    let values = json!({"log": {"format": "json"}, "clientCertificate": {"caConfigMap": "client-ca", "names": ["kube-apiserver"]}});
    before.deploy(&cluster, CHART, &values).ok();
    let ca =
        json!({"metadata": {"name": "client-ca"}, "data": {"ca.crt": Authority::generate().pem()}});
    cluster.api("POST /api/v1/namespaces/scaleguard/configmaps", &ca);
    let old = pod::spawn(&cluster);
    old.wait_until_ready();
    let (secret, ca_bundle) = (cluster.get(SECRET), cluster.ca_bundle());
    let path = cluster.registration().path;

    while_repeating(
        || {
            let now = cluster.registration();
            assert_eq!((&now.ca_bundle, &now.path), (&ca_bundle, &path));
        },
        || {
            let reuse = [
                "upgrade",
                "scaleguard",
                CHART,
                "--reuse-values",
                "--set=replicas=3",
            ];
            after.on(&cluster, &reuse).ok();
            after.on(&cluster, &["rollback", "scaleguard", "1"]).ok();
            after.deploy(&cluster, CHART, &values).ok();
        },
    );
    let new = pod::spawn(&cluster);
    new.wait_until_ready();
    new.connect(&ca_bundle).unwrap();
    assert_eq!(cluster.get(SECRET), secret);
    assert_eq!(old.log().matches("published the caBundle").count(), 1);
    assert!(new.log().contains(r#""message":"starting""#), "not JSON");
    drop(old);

    // The emergency switch, and the upgrade that undoes it.
    let switch_off = ["delete", "validatingwebhookconfiguration", "scaleguard"];
    cluster.kubectl(&switch_off).ok();
    after.deploy(&cluster, CHART, &values).ok();
    cluster.route_service();
    cluster.wait_until_admitting();
    let broken = stream([scaled_object("worker", [trigger_using("absent")])]);
    shop.apply(&broken).denied();

    after.on(&cluster, &["uninstall", "scaleguard"]).ok();
    let kinds = "validatingwebhookconfigurations,clusterroles,clusterrolebindings,roles,\
        rolebindings,serviceaccounts,services,deployments,pdb,netpol,configmaps,secrets";
    let label = "--selector=app.kubernetes.io/name=scaleguard";
    let left = cluster.kubectl(&["get", kinds, "-A", label, "-o=name"]);
    assert_eq!(left.ok().stdout, "secret/scaleguard-tls\n");
}

#[test]
fn with_helm_3() {
    upgrade_keeps_the_certificate(Helm::V3, Helm::V3);
}

#[test]
fn with_helm_4() {
    upgrade_keeps_the_certificate(Helm::V4, Helm::V4);
}

#[test]
fn from_helm_3_to_helm_4() {
    upgrade_keeps_the_certificate(Helm::V3, Helm::V4);
}
