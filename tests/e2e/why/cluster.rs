//! `why` without a name, and what `audit` makes of the same statuses.

use std::fs;

use super::*;
use crate::harness::scratch;

const REFUSED: &str = "dial tcp 10.0.0.7:5672: connect: connection refused";

impl Scene<'_> {
    /// An object whose polls fail with this error.
    fn fail(&self, name: &str, error: &str) {
        let scaled = scaled_object(name, [trigger_using("auth")]);
        self.create([deployment(name, json!({})), scaled.clone(), hpa(name)]);
        let vague =
            "Ready=False TriggerError Triggers defined in ScaledObject are not working correctly";
        self.set_status(&scaled, conditions(&[vague]));
        self.warn(&scaled, "KEDAScalerFailed", error);
    }
}

#[test]
fn objects_are_grouped_by_cause() {
    let scene = Scene::healthy();
    scene.run(&[]).ok().says("Looked at 1 object: all healthy.");
    scene.fail("mail", REFUSED);
    scene.fail("billing", REFUSED);
    scene.fail(
        "search",
        r#"Exception (403) Reason: "username or password not allowed""#,
    );
    scene.create([scaled_job("report")]);
    scene.set_status(&scaled_job("report"), ready(true));
    let pod = object("v1", "Pod", "report-1", json!({})).with(pods(json!({})));
    let pod = pod
        .with(json!({"metadata": {"labels": {"app": null, "scaledjob.keda.sh/name": "report"}}}));
    scene.create([pod.clone()]);
    scene.set_status(
        &pod,
        conditions(&["PodScheduled=False Unschedulable no nodes"]),
    );

    let text = scene
        .run(&[])
        .says(r#"broken: 2 objects, at "10.0.0.7:5672" [trigger-connection-refused]"#);
    let text = text
        .says("[trigger-credentials-refused]")
        .says("[pods-pending]")
        .says("5 objects: 4 not healthy");
    assert_eq!(text.omits("/worker").code, Some(1));
    for group in scene.run(&["-o", "json"]).json()["groups"]
        .as_array()
        .unwrap()
    {
        for own in group["objects"].as_array().unwrap() {
            let alone = scene
                .run(&[own["name"].as_str().unwrap(), "-o", "json"])
                .json();
            assert_eq!(
                (&own["summary"], &own["replicas"]),
                (&alone["summary"], &alone["replicas"])
            );
        }
    }
}

#[test]
fn more_objects_take_no_more_lists() {
    let cluster = Cluster::empty(&[]);
    cluster.install_crds();
    let lists_after_adding = |namespaces| {
        let scenes = Vec::from_iter((0..namespaces).map(|_| Scene::new(&cluster)));
        scenes
            .iter()
            .for_each(|scene| scene.fail("worker", REFUSED));
        let resources = [
            "scaledobjects",
            "horizontalpodautoscalers",
            "deployments",
            "events",
        ];
        let reads =
            || resources.map(|own| cluster.requests("LIST", own) + cluster.requests("GET", own));
        let before = reads();
        scenes[0].run(&["-A"]).says("[trigger-connection-refused]");
        Vec::from_iter(
            reads()
                .iter()
                .zip(before)
                .map(|(after, before)| after - before),
        )
    };
    assert_eq!(lists_after_adding(20), lists_after_adding(10));
}

#[test]
fn audit_reports_failures_by_owner_across_contexts() {
    let scenes = [Scene::healthy(), Scene::healthy()];
    let cluster = scenes[0].cluster;
    let audit = |args: &[&str]| {
        scenes[0]
            .namespace
            .scaleguard(&["audit", "--keda-version", "2.20"])
            .args(args)
    };
    audit(&[]).ok();
    for scene in &scenes {
        scene.fail("mail", &format!("amqp://app:{PASSWORD}@broker: {REFUSED}"));
    }
    let plain = audit(&[])
        .run()
        .says("error[trigger-connection-refused]")
        .omits(PASSWORD);
    assert_eq!(plain.code, Some(1));

    let team = |name| json!({"metadata": {"labels": {"team": name}}});
    cluster.patch(
        &scenes[0].namespace.name,
        &scaled_object("mail", []),
        team("post"),
    );
    cluster.api(
        &format!("PATCH /api/v1/namespaces/{}", scenes[1].namespace.name),
        &team("shop"),
    );
    let context = |name, scene: &Scene| json!({"name": name, "context": {"cluster": "test", "user": "test", "namespace": scene.namespace.name}});
    let contexts = json!([context("test", &scenes[0]), context("other", &scenes[1])]);
    let kubeconfig: Value =
        serde_json::from_slice(&fs::read(&cluster.kubeconfig).unwrap()).unwrap();
    let folder = scratch();
    fs::write(
        folder.join("kubeconfig"),
        kubeconfig.with(json!({"contexts": contexts})).to_string(),
    )
    .unwrap();
    let across = |clusters: &Value, args: &[&str]| {
        fs::write(
            folder.join("config.yaml"),
            json!({"ownerLabel": "team", "clusters": clusters}).to_string(),
        )
        .unwrap();
        let tool = audit(args).env("KUBECONFIG", folder.join("kubeconfig"));
        tool.args(["--config"])
            .args([folder.join("config.yaml")])
            .run()
    };
    let clusters = json!({"eu": {"context": "test"}, "us": {"context": "other"}});
    (across(&clusters, &[])
        .says("== post: 1 error")
        .says("== shop: 1 error"))
    .says("  in: us: status of");
    across(&clusters, &["-o", "markdown"])
        .says("### shop: 1 error")
        .says("<br>in us |");
    across(&clusters, &["--context", "other"])
        .says("== shop")
        .omits("== post");
    let json = across(&clusters, &["-o", "json"]).json();
    let errors = json["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|own| own["severity"] == "error");
    let places = Value::from_iter(errors.map(|own| json!([own["cluster"], own["owner"]])));
    assert_eq!(places, json!([["eu", "post"], ["us", "shop"]]));

    let partly = across(&clusters.with(json!({"asia": {"context": "gone"}})), &[]);
    assert_eq!(
        partly.says("== shop").says("cannot audit asia").code,
        Some(2)
    );
}
