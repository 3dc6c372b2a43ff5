//! Changes that break stored objects, and their valid look-alikes.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::{
    deploy::helm::{
        chart::{Warnings, deploy, renamed},
        moved_to_env, shop,
    },
    fixtures::*,
    harness::{Cluster, Namespace, Outcome, Replica, eventually},
};

const BREAKS: &str = "[scaleguard breaks-other-objects]";

/// With `warn-on-change`, added to a running install.
fn start(flags: &[&str]) -> (Cluster, Replica) {
    let cluster = Cluster::start();
    let replica = cluster.serve(&[&["--keda-version=2.20"], flags].concat());
    cluster.warn_on_change();
    (cluster, replica)
}

static SHARED: LazyLock<(Cluster, Replica)> = LazyLock::new(|| start(&["--hints=always"]));

fn strict(cluster: &Cluster, objects: impl IntoIterator<Item = Value>) -> Namespace {
    let namespace = cluster.namespace();
    set_mode(&namespace, "strict");
    namespace.apply(&stream(objects)).ok();
    namespace
}

fn set_mode(namespace: &Namespace, mode: &str) {
    let label = format!("scaleguard.io/mode={mode}");
    namespace
        .kubectl(&["label", "--overwrite", "namespace", &namespace.name, &label])
        .ok();
}

/// Applies it, once the cache has the objects that it breaks.
fn apply_breaking(namespace: &Namespace, object: &Value) -> Outcome {
    let yaml = stream([object.clone()]);
    eventually("the users are cached", || {
        let dry_run = namespace.kubectl(&["apply", "--dry-run=server", "-f", "-"]);
        dry_run.stdin(&yaml).run().contains("breaks-other-objects")
    });
    namespace.apply(&yaml)
}

fn hpa() -> Value {
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "worker"});
    let spec = json!({"scaleTargetRef": target, "maxReplicas": 3});
    object("autoscaling/v2", "HorizontalPodAutoscaler", "manual", spec)
}

fn reading(key: &str) -> Value {
    let reference = json!({"parameter": "host", "name": "broker", "key": key});
    authentication("auth", "broker").with(json!({"spec": {"secretTargetRef": [reference]}}))
}

fn on_cpu() -> [Value; 2] {
    let trigger = json!({"type": "cpu", "metricType": "Utilization", "metadata": {"value": "70"}});
    [
        deployment("worker", json!({"resources": {"requests": {"cpu": "1"}}})),
        scaled_object("worker", [trigger]).with(json!({"spec": {"minReplicaCount": 1}})),
    ]
}

/// Three namespaces, whose RabbitMQ triggers share an authentication. Gives that without `password`.
fn share_a_password(cluster: &Cluster) -> ([Namespace; 3], Value) {
    let kind = "ClusterTriggerAuthentication";
    let shared = |parameters: &[&str]| {
        let reference = |name| json!({"parameter": name, "name": "login", "key": name});
        let references = Value::from_iter(parameters.iter().map(reference));
        keda(kind, "login", json!({"secretTargetRef": references}))
    };
    let data = json!({"stringData": {"username": "keda", "password": PASSWORD}});
    cluster.create("keda", [secret("login", "url").with(data)]);
    cluster.create("", [shared(&["username", "password"])]);
    let trigger = trigger_using("login").with(json!({
        "authenticationRef": {"kind": kind}, "metadata": {"host": "amqp://broker.example.com"},
    }));
    let objects = [
        deployment("worker", json!({})),
        scaled_object("worker", [trigger]),
    ];
    let teams = [(); 3].map(|()| {
        let team = cluster.namespace();
        team.apply(&stream(objects.clone())).quiet();
        team
    });
    (teams, shared(&["username"]))
}

#[test]
fn removing_a_shared_password_names_whom_it_breaks_and_is_denied_in_strict_mode() {
    let cluster = &SHARED.0;
    let (teams, edit) = share_a_password(cluster);
    let patch = |flags: &[&str]| {
        let patch = [
            "patch",
            "cta/login",
            "--type=merge",
            "--patch",
            &edit.to_string(),
        ];
        cluster.kubectl(&patch).args(flags).run()
    };
    let named = |team: &Namespace| format!(r#"ScaledObject "worker" in namespace "{}""#, team.name);
    eventually("all are named", || {
        let outcome = patch(&["--dry-run=server"]).warned();
        teams.iter().all(|team| outcome.contains(&named(team)))
    });

    // One who may edit it, and read only the first team's objects.
    for args in [
        "create clusterrole editor --verb=get,patch --resource=clustertriggerauthentications",
        "create clusterrolebinding editor --clusterrole=editor --user=editor",
        "create role reader --verb=get --resource=scaledobjects",
        "create rolebinding reader --role=reader --user=editor",
    ] {
        teams[0].kubectl(&Vec::from_iter(args.split(' '))).ok();
    }
    let expected = format!("breaks {} and 2 more", named(&teams[0]));
    let as_editor = || patch(&["--dry-run=server", "--as=editor"]);
    eventually("RBAC has arrived", || as_editor().contains(&expected));
    set_mode(&teams[1], "strict");
    eventually("it is denied", || !as_editor().succeeded());
    let denial = as_editor().denied().says(&expected);
    denial.omits(&named(&teams[1])).omits(&named(&teams[2]));

    patch(&[]).denied().says("`password`").omits(PASSWORD);
    set_mode(&teams[1], "enforce");
    patch(&[]).warned().says(BREAKS);
}

#[test]
fn an_edit_to_what_an_object_reads_warns_and_is_never_denied() {
    let (cluster, replica) = &*SHARED;
    let [with_env, from_env] = moved_to_env();
    let settings = |key: &str| {
        let data = json!({key: "amqp://broker.example.com"});
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": data})
    };
    let with_settings = deployment(
        "worker",
        json!({"envFrom": [{"configMapRef": {"name": "settings"}}]}),
    );
    let by_name = json!({"spec": {"scaleTargetRef": {"envSourceContainerName": "app"}}});
    let plain = deployment("worker", json!({}));
    // Unlike `stringData`, an entry of `data` is removed when it is no longer applied.
    let stored = |key: &str| {
        secret("broker", key)
            .with(json!({"stringData": null, "data": {key: "YW1xcDovL2EuZXhhbXBsZQ=="}}))
    };
    let [_, _, auth, user] = shop("auth");
    for (objects, edit, rule) in [
        (
            vec![plain.clone(), stored("url"), auth, user],
            stored("uri"),
            "auth-key-missing",
        ),
        (
            vec![secret("broker", "url"), with_env, from_env.clone()],
            plain.clone(),
            "env-variable-missing",
        ),
        (
            vec![settings("URL"), with_settings, from_env],
            settings("URI"),
            "env-variable-missing",
        ),
        (
            vec![
                plain.clone(),
                scaled_object("worker", [plain_trigger()]).with(by_name),
            ],
            deployment("worker", json!({"name": "main"})),
            "env-container-not-found",
        ),
        (on_cpu().into(), plain, "resource-requests-missing"),
        (shop("auth").into(), hpa(), "target-already-scaled"),
    ] {
        let outcome = apply_breaking(&strict(cluster, objects), &edit).warned();
        let outcome = outcome.says(r#"breaks ScaledObject "worker": "#);
        println!(
            "{}",
            outcome.says(&format!("[{rule}]")).omits(PASSWORD).stderr
        );
    }

    let namespace = strict(cluster, shop("auth"));
    apply_breaking(&namespace, &reading("uri")).denied();
    let delete = namespace.kubectl(&["delete", "secret", "broker"]).run();
    delete
        .warned()
        .says(r#"deleting Secret "broker" breaks ScaledObject "worker""#);
    assert!(!(replica.log() + &replica.metrics()).contains(PASSWORD));
}

#[test]
fn valid_changes_are_never_denied() {
    let cluster = &SHARED.0;
    let namespace = strict(cluster, shop("auth"));
    let apply = |objects: Vec<Value>| namespace.apply(&stream(objects));
    apply_breaking(&namespace, &reading("uri"))
        .denied()
        .says("scaleguard.io/expects");
    // A key and its reference, in either order.
    apply(vec![secret("broker", "uri"), reading("uri")]).quiet();
    let declared = reading("host").annotated("scaleguard.io/expects", "Secret/broker");
    apply(vec![declared, secret("broker", "host")]).ok();
    apply(vec![deployment("worker", json!({"image": "app:2"}))]).quiet();

    // KEDA gives way to an HPA, and takes over again under another name.
    namespace.kubectl(&["delete", "so", "worker"]).run().quiet();
    apply(vec![hpa()]).quiet();
    namespace
        .kubectl(&["delete", "hpa", "manual"])
        .run()
        .quiet();
    apply(vec![renamed(worker(), "orders")]).quiet();
    namespace
        .kubectl(&[
            "delete",
            "deployment/worker",
            "secret/broker",
            "ta/auth",
            "so/orders",
        ])
        .ok();
}

#[test]
fn a_helm_release_is_judged_whole() {
    let namespace = SHARED.0.namespace();
    set_mode(&namespace, "strict");
    let plain = deployment("worker", json!({}));
    let with = |key: &str, auth: Value| [plain.clone(), secret("broker", key), auth, worker()];
    deploy(&namespace, with("url", reading("url"))).passes();
    deploy(&namespace, with("uri", reading("uri"))).passes();
    deploy(&namespace, with("uri", reading("absent")))
        .run()
        .denied();
    namespace.helm(&["rollback", "shop", "2"]).ok();

    let [with_env, from_env] = moved_to_env();
    deploy(&namespace, [with_env, from_env, secret("broker", "url")]).passes();
    // The variable goes with its reader, and the request with the whole ScaledObject.
    deploy(&namespace, on_cpu()).passes();
    deploy(&namespace, [plain.clone(), hpa()]).passes();
    deploy(&namespace, shop("auth")).ok().omits(BREAKS);
    namespace.helm(&["uninstall", "shop"]).passes();
}

#[test]
fn what_flux_breaks_is_logged_and_gets_its_event_long_before_the_grace_period_ends() {
    let (cluster, replica) = start(&["--grace-period=24h"]);
    let flux = |namespace: &Namespace, flags: &[&str], object: Value| {
        let apply = ["apply", "--server-side", "--force-conflicts", "-f", "-"];
        let apply = namespace
            .kubectl(&apply)
            .args(["--field-manager=kustomize-controller"]);
        apply.args(flags).stdin(&stream([object])).run().warned()
    };
    let [lasting, mended] = [(); 2].map(|()| {
        let namespace = cluster.namespace();
        cluster.create(
            &namespace.name,
            [deployment("worker", json!({})), secret("broker", "url")],
        );
        flux(&namespace, &[], worker());
        namespace
    });
    cluster.create(&mended.name, [reading("url")]);
    let (teams, edit) = share_a_password(&cluster);
    // Nothing vouches for the user, so no other namespace is named.
    eventually("all are counted", || {
        let outcome = flux(&teams[0], &["--dry-run=server"], edit.clone());
        outcome
            .omits("worker")
            .contains("3 KEDA objects in 3 namespaces")
    });
    flux(&teams[0], &[], edit);
    assert_eq!(replica.log().matches("admitted with an error").count(), 2);
    assert_eq!(replica.log().matches("affects other objects").count(), 1);

    let events = |namespace: &Namespace| {
        let events = cluster.get(&format!("/api/v1/namespaces/{}/events", namespace.name));
        events["items"].as_array().unwrap().clone()
    };
    for (namespace, cause) in [
        (
            &lasting,
            r#"It was applied by "kustomize-controller" with an error."#,
        ),
        (
            &teams[2],
            r#"It broke when ClusterTriggerAuthentication "login" was applied by "kustomize-controller"."#,
        ),
    ] {
        eventually("it has its Event", || !events(namespace).is_empty());
        let event = &events(namespace)[0];
        assert!(
            event["message"].as_str().unwrap().starts_with(cause),
            "{event}"
        );
    }
    assert!(events(&mended).is_empty());
}
