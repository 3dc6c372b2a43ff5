//! Real Helm, which sends a ScaledObject before the TriggerAuthentication that it names.

pub mod chart;
pub mod conflicts;
mod hooks;
pub mod rollback;

use serde_json::{Value, json};

use self::chart::{Warnings, chart, deploy};
use crate::{
    fixtures::{
        PASSWORD, With, authentication, dependencies, deployment, plain_trigger, queue_trigger,
        scaled_object, secret, stream, trigger_using, worker,
    },
    harness::shared,
    verdicts::rules::namespace_with,
};

/// A correct chart's objects, with this name for the authentication.
pub fn shop(auth: &str) -> [Value; 4] {
    [
        deployment("worker", json!({})),
        secret("broker", "url"),
        authentication(auth, "broker"),
        scaled_object("worker", [trigger_using(auth)]),
    ]
}

/// The same, but the ScaledObject names `auht`.
pub fn misspelt() -> Vec<Value> {
    let scaled = scaled_object("worker", [trigger_using("auht")]);
    dependencies().into_iter().chain([scaled]).collect()
}

/// Wrong whatever else is deployed.
pub fn outdated() -> Value {
    let trigger = plain_trigger().with(json!({"metadata": {"metricName": "pods"}}));
    scaled_object("worker", [trigger])
}

/// A correct change in which the Deployment gains the variable that the trigger starts to read.
pub fn moved_to_env() -> [Value; 2] {
    let env =
        json!([{"name": "URL", "valueFrom": {"secretKeyRef": {"name": "broker", "key": "url"}}}]);
    let trigger = queue_trigger().with(json!({"metadata": {"hostFromEnv": "URL"}}));
    [
        deployment("worker", json!({"env": env})),
        scaled_object("worker", [trigger]),
    ]
}

#[test]
fn a_correct_chart_lives_its_whole_life_without_a_warning() {
    for mode in ["--server-side=true", "--server-side=false"] {
        let namespace = namespace_with([]);
        deploy(&namespace, shop("auth")).args([mode]).passes();
        deploy(&namespace, shop("renamed")).args([mode]).passes();
        namespace.helm(&["rollback", "shop", "1"]).passes();
        let from_env = moved_to_env().into_iter().chain([secret("broker", "url")]);
        deploy(&namespace, from_env).args([mode]).passes();
        namespace.helm(&["uninstall", "shop"]).passes();
    }
}

#[test]
fn an_uninstall_may_delete_an_authentication_before_its_users() {
    let namespace = namespace_with([]);
    let (name, kind) = (&namespace.name, "ClusterTriggerAuthentication");
    shared().cluster.create("keda", [secret(name, "url")]);
    let auth = authentication(name, name).with(json!({"kind": kind}));
    let trigger = trigger_using(name).with(json!({"authenticationRef": {"kind": kind}}));
    let objects = [
        deployment("worker", json!({})),
        auth,
        scaled_object("worker", [trigger]),
    ];
    deploy(&namespace, objects).passes();

    namespace
        .kubectl(&["delete", kind, name, "--dry-run=server"])
        .warns_of("auth-in-use");
    namespace.helm(&["uninstall", "shop"]).passes();
}

#[test]
fn a_chart_of_many_workers_installs_without_a_warning() {
    let workers = (0..30)
        .map(|number| format!("worker-{number}"))
        .flat_map(|name| {
            [
                deployment(&name, json!({})),
                scaled_object(&name, [trigger_using("auth")]),
            ]
        });
    deploy(&namespace_with([]), workers.chain(dependencies())).passes();
}

#[test]
fn a_misspelt_reference_is_refused_with_the_right_name() {
    for mode in ["--server-side=true", "--server-side=false"] {
        deploy(&namespace_with([]), misspelt())
            .args([mode])
            .run()
            .denied()
            .says("[auth-not-found]")
            .says("did you mean")
            .omits("scaleguard.io/expects");
    }
}

#[test]
fn a_key_that_the_charts_own_secret_lacks_is_refused_until_someone_adds_it() {
    let namespace = namespace_with([]);
    let base = [
        deployment("worker", json!({})),
        secret("broker", "uri"),
        authentication("auth", "broker"),
    ];
    let whole = || base.clone().into_iter().chain([worker()]);
    deploy(&namespace, whole())
        .run()
        .denied()
        .says("[auth-key-missing]")
        .omits(PASSWORD);

    shared()
        .cluster
        .patch(&namespace.name, &base[1], secret("broker", "url"));
    deploy(&namespace, whole()).passes();
}

#[test]
fn a_secret_in_neither_the_release_nor_the_cluster_only_warns() {
    let objects = shop("auth")
        .into_iter()
        .filter(|object| object["kind"] != "Secret");
    deploy(&namespace_with([]), objects)
        .ok()
        .says("is in neither the Helm release nor the cluster");
}

#[test]
fn an_authentication_that_the_upgrade_deletes_does_not_count_but_a_copy_of_it_does() {
    let namespace = namespace_with([]);
    deploy(&namespace, dependencies()).passes();
    let using = |auth| {
        [
            deployment("worker", json!({})),
            secret("broker", "url"),
            scaled_object("worker", [trigger_using(auth)]),
        ]
    };
    deploy(&namespace, using("auth"))
        .run()
        .denied()
        .says("[auth-not-found]");

    let copy = authentication("copy", "broker")
        .annotated("meta.helm.sh/release-name", "shop")
        .annotated("meta.helm.sh/release-namespace", &namespace.name);
    shared().cluster.create(&namespace.name, [copy]);
    deploy(&namespace, using("copy")).passes();
}

#[test]
fn a_release_that_cannot_be_read_gets_the_benefit_of_the_doubt() {
    let deploy =
        |objects: Vec<Value>| deploy(&namespace_with([]), objects).env("HELM_DRIVER", "configmap");
    deploy(shop("auth").into())
        .warns_of("auth-not-found")
        .says("no pending Helm release could be read");
    deploy(vec![outdated()])
        .run()
        .denied()
        .says("[deprecated-metric-name]");
}

#[test]
fn a_record_that_an_interrupted_run_left_pending_is_passed_over() {
    let namespace = namespace_with([]);
    deploy(&namespace, shop("first")).passes();
    deploy(&namespace, shop("second")).passes();
    let record = secret("sh.helm.release.v1.shop.v1", "release");
    let stuck = json!({"metadata": {"labels": {"status": "pending-rollback"}}});
    shared().cluster.patch(&namespace.name, &record, stuck);

    namespace.apply(&stream([worker()])).denied();
    deploy(&namespace, shop("third")).passes();
}

#[test]
fn a_person_who_breaks_an_object_that_helm_made_is_denied() {
    let patch = json!({"spec": {"triggers": [trigger_using("auht")]}}).to_string();
    for driver in ["secret", "configmap"] {
        let namespace = namespace_with([]);
        deploy(&namespace, shop("auth"))
            .env("HELM_DRIVER", driver)
            .ok();
        namespace
            .kubectl(&[
                "patch",
                "scaledobject",
                "worker",
                "--type=merge",
                "-p",
                &patch,
            ])
            .run()
            .denied()
            .says(r#"did you mean "auth"?"#);
    }
}

#[test]
fn an_authentication_from_another_release_can_be_declared() {
    let declared = worker().annotated("scaleguard.io/expects", "TriggerAuthentication/auth");
    deploy(
        &namespace_with([]),
        [deployment("worker", json!({})), declared],
    )
    .warns_of("auth-not-found");
}

#[test]
fn checking_the_rendered_chart_catches_what_only_warns_on_install() {
    let namespace = namespace_with([]);
    let objects = shop("auth")
        .into_iter()
        .filter(|object| object["kind"] != "Secret");
    let rendered = namespace
        .helm(&["template", "shop"])
        .args([chart(objects)])
        .ok()
        .stdout;
    let check = || {
        namespace
            .scaleguard(&[
                "check",
                "--cluster",
                "--keda-version=2.20",
                "--namespace",
                &namespace.name,
                "-",
            ])
            .stdin(&rendered)
            .run()
    };
    assert_eq!(check().says(r#"Secret "broker""#).code, Some(1));
    shared()
        .cluster
        .create(&namespace.name, [secret("broker", "url")]);
    check().ok();
}
