//! The links whose state KEDA and the producers of Secrets write.

use super::*;
use crate::harness::eventually;

#[test]
fn a_healthy_object_shows_its_value_and_its_next_window() {
    let scene = Scene::healthy();
    let cron = json!({"timezone": "Etc/UTC", "start": "0 0 29 2 *", "end": "1 0 29 2 *", "desiredReplicas": "3"});
    let triggers = json!([trigger_using("auth"), {"type": "cron", "metadata": cron}]);
    scene.cluster.patch(
        &scene.namespace.name,
        &worker(),
        json!({"spec": {"triggers": triggers}}),
    );
    (scene.why("worker", &[]))
        .says("active; 4 against a target of 5 per replica asks for 1 replica")
        .says("-02-29 00:01 UTC, with 3 replicas");
    let json = scene.run(&["worker", "-o", "json"]).json();
    assert_eq!(
        (&json["state"], &json["triggers"][0]["value"]),
        (&json!("healthy"), &json!(4.0))
    );
}

#[test]
fn the_command_that_ends_a_pause_works() {
    let scene = Scene::healthy();
    let pause = json!({}).annotated("autoscaling.keda.sh/paused-replicas", "2");
    scene.cluster.patch(&scene.namespace.name, &worker(), pause);
    let text = scene
        .why("worker", &["paused"])
        .says("paused at 2 replicas")
        .stdout;
    let command: Vec<_> = text.split('`').nth(1).unwrap().split(' ').skip(1).collect();
    scene.cluster.kubectl(&command).ok();
    scene.why("worker", &[]);
}

#[test]
fn a_finding_explains_kedas_error() {
    let scene = Scene::healthy();
    scene
        .cluster
        .delete(&scene.namespace.name, &authentication("auth", ""));
    let error = r#"Ready=False ScaledObjectCheckFailed failed to ensure HPA is correctly created for ScaledObject: error parsing RabbitMQ metadata: missing required parameter "host" in [triggerMetadata authParams resolvedEnv]"#;
    scene.set_status(&worker(), conditions(&[error]));
    scene
        .why("worker", &["auth-not-found"])
        .says("missing required parameter");
}

#[test]
fn a_secret_that_keda_has_used_is_not_sought_in_other_namespaces() {
    let (scene, elsewhere) = (Scene::healthy(), Scene::new(quiet_cluster()));
    elsewhere.create([secret("namesake", "url")]);
    let login = authentication("auth", "namesake");
    scene.cluster.delete(&scene.namespace.name, &login);
    scene.create([login]);
    let why = || scene.why("worker", &["auth-source-not-found"]);
    let hint = "there is one of that name in namespace";
    why().says("KEDA still scales").omits(hint);

    scene.set_status(
        &worker(),
        conditions(&["Ready=False ScaledObjectCheckFailed"]),
    );
    why().says(hint);
}

#[test]
fn an_event_explains_a_failure_and_a_fallback() {
    let scene = Scene::healthy();
    let vague =
        "Ready=False TriggerError Triggers defined in ScaledObject are not working correctly";
    scene.set_status(&worker(), conditions(&[vague]));
    let error = format!(
        r#"Get "https://app:{PASSWORD}@broker.example.com/api": tls: failed to verify certificate: x509: certificate has expired or is not yet valid"#
    );
    scene.warn(&worker(), "KEDAScalerFailed", &error);
    scene
        .why("worker", &["trigger-certificate-expired"])
        .says("broker.example.com");

    let fallback = json!({"spec": {"fallback": {"failureThreshold": 1, "replicas": 3}}});
    scene
        .cluster
        .patch(&scene.namespace.name, &worker(), fallback);
    let health = json!({"health": {METRIC: {"status": "Failing", "numberOfFailures": 19}}});
    scene.set_status(
        &worker(),
        conditions(&["Ready=True", "Fallback=True FallbackExists"]).with(health),
    );
    scene.why(
        "worker",
        &["trigger-certificate-expired", "fallback-active"],
    );
}

#[test]
fn a_connection_string_in_a_condition_is_hidden() {
    let scene = Scene::healthy();
    let error = format!(
        r#"Ready=False ScaledObjectCheckFailed error parsing RabbitMQ metadata: can't parse host to find protocol: parse "amqp://app:{PASSWORD}/x@broker:5672/": invalid port ":{PASSWORD}" after host"#
    );
    scene.set_status(&worker(), conditions(&[&error]));
    scene
        .why("worker", &["keda-not-ready"])
        .says("can't parse host");
}

#[test]
fn the_events_of_an_earlier_object_do_not_count() {
    let scene = Scene::healthy();
    scene.warn(&worker(), "KEDAScalerFailed", "status: 401");
    scene.why("worker", &[]).says("trigger-recovered");
    scene.cluster.delete(&scene.namespace.name, &worker());
    scene.create([worker()]);
    scene.why("worker", &["not-reconciled"]).omits("401");
}

#[test]
fn a_job_that_cannot_be_created_is_named() {
    let (scene, job) = (Scene::new(quiet_cluster()), scaled_job("report"));
    scene.create([job.clone()]);
    scene.set_status(&job, ready(true));
    scene.why("report", &[]);
    let error = r#"Failed to create job report-: admission webhook "images.example.com" denied the request: unsigned image"#;
    scene.warn(&job, "KEDAJobCreateFailed", error);
    scene
        .why("sj/report", &["job-not-created"])
        .says("unsigned image");
}

#[test]
fn a_failed_producer_of_the_secret_is_the_root_cause() {
    let scene = Scene::healthy();
    (scene.cluster).define(definition(
        "external-secrets.io",
        "ExternalSecret",
        json!({"status": {}}),
    ));
    let spec = json!({"target": {"name": "broker"}, "data": [{"secretKey": "url"}]});
    let producer = object(
        "external-secrets.io/v1",
        "ExternalSecret",
        "from-vault",
        spec,
    );
    scene.create([producer.clone()]);
    let failure = "Ready=False SecretSyncedError could not get secret data from provider";
    scene.set_status(&producer, conditions(&[failure]));
    scene.why("worker", &[]).says("may be out of date");

    scene
        .cluster
        .delete(&scene.namespace.name, &secret("broker", ""));
    let error = "Ready=False ScaledObjectCheckFailed error parsing RabbitMQ metadata: no host";
    scene.set_status(&worker(), conditions(&[error]));
    (scene
        .why("worker", &["secret-not-synced"])
        .says(r#"ExternalSecret "from-vault""#))
    .says("from provider");
}

#[test]
fn the_pods_of_a_custom_kind_are_found_through_its_scale() {
    let scene = Scene::new(quiet_cluster());
    let paths = json!({
        "specReplicasPath": ".spec.size",
        "statusReplicasPath": ".status.size",
        "labelSelectorPath": ".status.pods",
    });
    (scene.cluster).define(definition(
        "example.com",
        "Fleet",
        json!({"status": {}, "scale": paths}),
    ));
    let fleet = object(
        "example.com/v1",
        "Fleet",
        "boats",
        json!({"size": 2, "template": pods(json!({}))}),
    );
    let target = json!({"apiVersion": "example.com/v1", "kind": "Fleet", "name": "boats"});
    let scaled = worker().with(json!({"spec": {"scaleTargetRef": target}}));
    let pod = object("v1", "Pod", "boat", json!({})).with(pods(json!({})));
    let hpa = hpa("worker").with(json!({"spec": {"scaleTargetRef": target}}));
    scene.create([fleet.clone(), scaled, hpa, pod.clone()]);
    scene.set_status(&worker(), ready(true));
    scene.set_status(&fleet, json!({"size": 2, "pods": "app=worker"}));
    let unschedulable =
        "PodScheduled=False Unschedulable 0/1 nodes are available: 1 node(s) were unschedulable.";
    scene.set_status(&pod, conditions(&[unschedulable]));
    scene
        .why("fleet/boats", &["pods-pending"])
        .says("0/1 nodes")
        .says("now 2");
}

#[test]
fn what_its_user_may_not_read_is_unchecked() {
    let scene = Scene::healthy();
    let (namespace, server) = (&scene.namespace, &scene.cluster.api_server);
    namespace
        .kubectl(&["create", "serviceaccount", "reader"])
        .ok();
    let token = namespace
        .kubectl(&["create", "token", "reader"])
        .ok()
        .stdout;
    let kubeconfig = server.kubeconfig(server.address, token.trim(), &namespace.name);
    let why = || {
        namespace
            .scaleguard(&["why", "worker"])
            .env("KUBECONFIG", &kubeconfig)
            .run()
    };
    assert_eq!(why().says("you may not read it").code, Some(2));

    let account = format!("--serviceaccount={}:reader", namespace.name);
    namespace
        .kubectl(&[
            "create",
            "role",
            "reader",
            "--verb=get",
            "--resource=scaledobjects",
        ])
        .ok();
    namespace
        .kubectl(&["create", "rolebinding", "reader", "--role=reader", &account])
        .ok();
    eventually("the grant is in force", || why().code != Some(2));
    (why()
        .ok()
        .says("nothing that could be checked holds it back"))
    .says("KEDA 2.21 is assumed")
    .says(r#"unchecked: the HPA "keda-hpa-worker": you may not read it"#)
    .says("unchecked: the Events")
    .says(r#"TriggerAuthentication "auth""#);
}
