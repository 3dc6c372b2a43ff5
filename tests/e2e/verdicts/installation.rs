//! What scaleguard learns from KEDA's own objects in the cluster.

use serde_json::{Value, json};

use crate::{
    fixtures::*,
    harness::{Cluster, Replica, eventually},
};

struct Scene {
    cluster: Cluster,
    replica: Replica,
}

impl Scene {
    /// Waits until the answer for an object in `shop` does, or does not, hold some text.
    #[track_caller]
    fn expect(&self, object: &Value, text: &str, present: bool) {
        let (registration, body) = (
            self.cluster.registration(),
            review("shop", object).to_string(),
        );
        eventually(&format!("{text:?} is present: {present}"), || {
            self.replica
                .review(&registration, &body)
                .unwrap()
                .body
                .contains(text)
                == present
        });
    }

    fn set_operator(&self, version: &str, env: Value) {
        let operator = operator(version, env);
        self.cluster.patch("keda", &operator, operator.clone());
    }
}

#[test]
fn faults_of_the_installation_warn_until_they_are_fixed() {
    let cluster = Cluster::start();
    let scene = Scene {
        replica: cluster.serve(&[]),
        cluster,
    };
    let shop = scene.cluster.create_namespace("shop");
    scene.cluster.create("shop", dependencies());
    shop.apply(&stream([worker()]))
        .warned()
        .says("there is no KEDA operator");

    scene.cluster.create(
        "keda",
        [operator(
            "2.20.2",
            json!([{"name": "WATCH_NAMESPACE", "value": "billing"}]),
        )],
    );
    scene.expect(&worker(), "does not watch namespace", true);
    scene.set_operator(
        "2.20.2",
        json!([{"name": "KEDA_RESTRICT_SECRET_ACCESS", "value": "true"}]),
    );
    scene.expect(&worker(), "secret-access-restricted", true);
    scene.expect(&worker(), "operator-missing", false);
    scene.set_operator("2.20.2", json!([]));
    scene.expect(&worker(), "secret-access-restricted", false);

    identities(&scene);
    upgrade_report(&scene);
    metrics_api(&scene);
}

fn identities(scene: &Scene) {
    let identity = |name, identity| {
        keda(
            "TriggerAuthentication",
            name,
            json!({"podIdentity": identity}),
        )
    };
    let azure = identity("azure", json!({"provider": "azure-workload"}));
    scene.expect(&azure, "lack the label", true);
    let label = json!({"spec": {"template": {"metadata": {"labels": {"azure.workload.identity/use": "true"}}}}});
    scene.cluster.patch("keda", &operator("", json!([])), label);
    scene.expect(&azure, "operator-lacks-azure-identity", false);
    let pod = |env| {
        object(
            "v1",
            "Pod",
            "operator",
            pods(json!({"env": env}))["spec"].take(),
        )
        .with(json!({"metadata": {"labels": {"app": "keda-operator"}}}))
    };
    scene.cluster.create("keda", [pod(json!([]))]);
    scene.expect(&azure, "lack the AZURE_* variables", true);
    scene.cluster.delete("keda", &pod(json!([])));
    scene.cluster.create(
        "keda",
        [pod(
            json!([{"name": "AZURE_FEDERATED_TOKEN_FILE", "value": "/token"}]),
        )],
    );
    scene.expect(&azure, "operator-lacks-azure-identity", false);

    let account =
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}});
    scene.cluster.create(
        "shop",
        [
            account.clone(),
            identity(
                "aws",
                json!({"provider": "aws", "identityOwner": "workload"}),
            ),
        ],
    );
    let sqs = json!({"type": "aws-sqs-queue", "metadata": {"queueURL": "jobs", "awsRegion": "eu-west-1"}, "authenticationRef": {"name": "aws"}});
    let scaled = scaled_object("worker", [sqs]);
    scene.expect(&scaled, "names no role", true);
    scene.cluster.patch(
        "shop",
        &account,
        json!({}).annotated(
            "eks.amazonaws.com/role-arn",
            "arn:aws:iam::111122223333:role/a",
        ),
    );
    scene.expect(&scaled, "aws-role-missing", false);
}

/// The verdict follows the operator's version, and `audit` can look ahead.
fn upgrade_report(scene: &Scene) {
    let metadata = json!({"serverAddress": "http://prometheus.example.com", "query": "up", "threshold": "1", "metricName": "up"});
    let old = |name| scaled_object(name, [json!({"type": "prometheus", "metadata": metadata})]);
    scene.set_operator("2.9.3", json!([]));
    scene.expect(&old("legacy"), r#""allowed":true"#, true);
    let namespace = scene.cluster.create_namespace("legacy");
    scene
        .cluster
        .create("legacy", [old("first"), old("second")]);

    let today = namespace.scaleguard(&["audit", "--output", "json"]).ok();
    assert_eq!(today.stdout.matches("metrics-api-unavailable").count(), 1);
    assert_eq!(
        namespace
            .scaleguard(&["audit", "--keda-version", "2.20"])
            .run()
            .says("metricName")
            .code,
        Some(1)
    );
    scene.set_operator("2.20.2", json!([]));
    scene.expect(&old("legacy"), r#""allowed":false"#, true);
}

/// Last, since an APIService that is down slows kubectl.
fn metrics_api(scene: &Scene) {
    scene.expect(&worker(), "external.metrics.k8s.io does not exist", true);
    let service = |name| json!({"service": {"namespace": "keda", "name": name}});
    let spec = json!({"group": "external.metrics.k8s.io", "version": "v1beta1", "groupPriorityMinimum": 100, "versionPriority": 100});
    let api = object(
        "apiregistration.k8s.io/v1",
        "APIService",
        "v1beta1.external.metrics.k8s.io",
        spec.with(service("other-adapter")),
    );
    scene.cluster.create("", [api.clone()]);
    scene.expect(&worker(), "not by KEDA", true);
    scene
        .cluster
        .patch("", &api, json!({"spec": service("keda-metrics-apiserver")}));
    scene.expect(&worker(), "is not Available", true);
}
