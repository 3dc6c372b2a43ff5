//! Modes, exceptions, monitoring, privacy and narrower RBAC: all that needs flags of its own.

use std::fs;

use serde_json::{Value, json};

use crate::{
    fixtures::*,
    harness::{Cluster, Namespace, Replica, eventually, scratch, shared},
    verdicts::rules::namespace_with,
};

/// A replica with flags of its own, which gets no request from the shared cluster.
pub fn aside(flags: &[&str]) -> Replica {
    let replica = shared()
        .cluster
        .spawn_aside(&[&["--keda-version", "2.20"], flags].concat());
    replica.wait_until_ready();
    replica
}

pub fn answer(replica: &Replica, review: Value) -> Value {
    replica
        .review(&shared().cluster.registration(), review.to_string())
        .unwrap()
        .json()["response"]
        .take()
}

#[test]
fn a_namespaces_label_sets_its_mode() {
    let namespace = namespace_with([deployment("worker", json!({}))]);
    let in_mode = |mode: &str| {
        namespace
            .kubectl(&[
                "label",
                "--overwrite",
                "namespace",
                &namespace.name,
                &format!("scaleguard.io/mode={mode}"),
            ])
            .ok();
        || {
            namespace
                .kubectl(&["apply", "--dry-run=server", "-f", "-"])
                .stdin(&stream([worker()]))
                .run()
        }
    };
    in_mode("warn")()
        .warned()
        .says("auth-not-found")
        .says("allowed in warn mode");
    let enforced = in_mode("enforce");
    eventually("the mode is back", || !enforced().succeeded());
    assert!(
        shared().replica.metric(
            "scaleguard_admission_findings_total",
            &[("rule", "auth-not-found"), ("action", "would-deny")]
        ) >= 1.0
    );
}

#[test]
fn the_configuration_rules_the_webhook_and_each_excuse_is_on_record() {
    let namespace = namespace_with([deployment("worker", json!({}))]);
    let ignoring = worker().annotated("scaleguard.io/ignore", "auth-not-found");
    let response = answer(&shared().replica, review(&namespace.name, &ignoring));
    assert_eq!(
        response,
        json!({"uid": "1", "allowed": true, "status": {}, "auditAnnotations": {"silenced": "auth-not-found=annotation"}})
    );

    let config = scratch().join("config.yaml");
    let settings = "mode: warn\nallowIgnoreAnnotation: false\nrules: {target-not-found: deny}\nexceptions: [{rules: [auth-not-found], name: legacy}]";
    fs::write(&config, settings).unwrap();
    let replica = aside(&["--config", config.to_str().unwrap()]);
    let record = |object: &Value| {
        answer(&replica, review(&namespace.name, object))["auditAnnotations"].take()
    };
    assert_eq!(
        record(&ignoring),
        json!({"would-deny": "auth-not-found=warn-mode"})
    );
    let legacy = scaled_object("legacy", [trigger_using("auth")]);
    assert_eq!(
        record(&legacy),
        json!({"silenced": "auth-not-found=exception", "would-deny": "target-not-found=warn-mode"})
    );
    assert_eq!(
        replica.metric(
            "scaleguard_admission_findings_total",
            &[("action", "silenced")]
        ),
        1.0
    );
}

fn events(namespace: &Namespace, reason: &str) -> Vec<Value> {
    let path = format!(
        "/api/v1/namespaces/{}/events?fieldSelector=reason%3D{reason}",
        namespace.name
    );
    serde_json::from_value(shared().cluster.get(&path)["items"].take()).unwrap()
}

#[test]
fn a_later_breakage_gets_one_event_and_a_gauge_until_it_is_fixed() {
    let cluster = &shared().cluster;
    let namespace = namespace_with(
        dependencies()
            .into_iter()
            .chain([worker(), secret("brokers", "url")]),
    );
    let replicas = [(); 2].map(|()| {
        aside(&[
            "--grace-period",
            "1s",
            "--hints",
            "always",
            "--watch-namespaces",
            &namespace.name,
        ])
    });
    let gauge = |expected: f64| {
        let labels = [
            ("namespace", &*namespace.name),
            ("rule", "auth-source-not-found"),
        ];
        replicas
            .iter()
            .all(|replica| replica.metric("scaleguard_broken_objects", &labels) == expected)
    };
    assert!(gauge(0.0));

    cluster.delete(&namespace.name, &secret("broker", "url"));
    eventually("both replicas show it", || {
        gauge(1.0) && !events(&namespace, "ScalingBroken").is_empty()
    });
    namespace
        .kubectl(&["describe", "so", "worker"])
        .ok()
        .says("Warning")
        .says(r#"Secret "broker""#)
        .omits("brokers");

    cluster.create(&namespace.name, [secret("broker", "url")]);
    eventually("the gauge clears", || {
        gauge(0.0) && !events(&namespace, "ScalingMended").is_empty()
    });
    // An Event is repeated each hour, on the hour.
    let warnings = events(&namespace, "ScalingBroken");
    let hours: std::collections::HashSet<_> = warnings
        .iter()
        .map(|event| &event["lastTimestamp"].as_str().unwrap()[..13])
        .collect();
    assert_eq!(warnings.len(), hours.len());

    cluster.delete(&namespace.name, &secret("broker", "url"));
    eventually("a relapse is told too", || {
        events(&namespace, "ScalingBroken").len() > warnings.len()
    });
}

#[test]
fn the_gauge_clears_although_something_stays_unchecked() {
    let cluster = &shared().cluster;
    let namespace = namespace_with(dependencies().into_iter().chain([worker()]));
    let replica = aside(&[
        "--grace-period",
        "1s",
        "--secret-access",
        "none",
        "--watch-namespaces",
        &namespace.name,
    ]);
    let broken = || replica.metric("scaleguard_broken_objects", &[]);
    cluster.delete(&namespace.name, &authentication("auth", "broker"));
    eventually("it shows", || broken() == 1.0);
    cluster.create(&namespace.name, [authentication("auth", "broker")]);
    eventually("it clears", || broken() == 0.0);
}

#[test]
fn a_hint_is_only_for_a_user_who_could_look_for_themselves() {
    let cluster = &shared().cluster;
    let own = [
        deployment("worker", json!({})),
        secret("broker", "hidden-key"),
        secret("paymnets", "url"),
    ];
    let namespace = namespace_with(own.into_iter().chain([
        authentication("auth", "broker"),
        authentication("near", "payments"),
    ]));
    let other = cluster.create_namespace("hidden-namespace");
    cluster.create(&other.name, [authentication("theirs", "broker")]);
    let scaled = scaled_object("worker", ["auth", "near", "theirs"].map(trigger_using));

    let hinting = aside(&["--hints", "always"]);
    let told = |replica: &Replica, user: Value| {
        let response = answer(
            replica,
            review(&namespace.name, &scaled).with(json!({"request": {"userInfo": user}})),
        );
        assert_eq!(response["allowed"], false);
        ["hidden-key", "paymnets", "hidden-namespace"]
            .map(|name| response.to_string().contains(name))
    };
    let developer = json!({"username": "developer", "groups": null});
    assert_eq!(told(&hinting, json!({})), [true; 3]);
    assert_eq!(told(&hinting, developer.clone()), [false; 3]);
    // Without the API server's client certificate, a claim to be the administrator counts for nothing.
    assert_eq!(told(&shared().replica, json!({})), [false; 3]);

    namespace
        .kubectl(&[
            "create",
            "role",
            "one",
            "--verb=get",
            "--resource=secrets",
            "--resource-name=broker",
        ])
        .ok();
    namespace
        .kubectl(&[
            "create",
            "rolebinding",
            "one",
            "--role=one",
            "--user=developer",
        ])
        .ok();
    eventually("one Secret's keys are told", || {
        told(&hinting, developer.clone()) == [true, false, false]
    });
    let warned = namespace
        .kubectl(&["apply", "--dry-run=server", "-f", "-"])
        .stdin(&stream([authentication("new", "broker")]))
        .run();
    warned.warned().says("auth-key-missing").omits("hidden-key");
}

#[test]
fn narrower_installs_work_with_the_rbac_that_the_chart_gives_them() {
    let cluster = Cluster::start();
    let namespace = cluster.create_namespace("shop");
    cluster.create(
        "shop",
        [deployment("worker", json!({})), secret("broker", "url")],
    );
    let apply = |object: Value| {
        namespace
            .kubectl(&["apply", "--dry-run=server", "-f", "-"])
            .stdin(&stream([object]))
            .run()
    };
    let install = |value: &str, flags: &[&str]| {
        cluster
            .kubectl(&["delete", "clusterrolebinding", "scaleguard-namespaced"])
            .ok();
        let rbac = cluster
            .helm(&[
                "template",
                "scaleguard",
                "charts/scaleguard",
                "-n",
                "scaleguard",
                "-s",
                "templates/rbac.yaml",
                "--set",
                value,
            ])
            .ok();
        cluster
            .kubectl(&["apply", "--server-side", "--force-conflicts", "-f", "-"])
            .stdin(&rbac.stdout)
            .ok();
        cluster.serve(&[&["--keda-version", "2.20"], flags].concat())
    };
    let may = |verb, namespace| {
        cluster
            .kubectl(&[
                "auth",
                "can-i",
                verb,
                "secrets",
                "-n",
                namespace,
                "--as=system:serviceaccount:scaleguard:scaleguard",
            ])
            .run()
            .succeeded()
    };
    let unsecured = scaled_object("worker", [trigger_using("empty")]);

    let replica = install("secretAccess=get", &["--secret-access", "get"]);
    cluster.create(
        "shop",
        [
            authentication("auth", "broker"),
            authentication("empty", "gone"),
        ],
    );
    assert!(may("get", "shop") && !may("list", "shop"));
    apply(worker()).quiet();
    apply(unsecured.clone()).denied();
    drop(replica);

    let replica = install("secretAccess=none", &["--secret-access", "none"]);
    assert!(!may("get", "shop"));
    apply(unsecured.clone()).warned().says("is unchecked");
    apply(scaled_object("worker", [trigger_using("gone")])).denied();
    drop(replica);

    let replica = install("watchNamespaces={shop}", &["--watch-namespaces", "shop"]);
    assert!(may("list", "shop") && !may("get", "default"));
    apply(worker()).quiet();
    apply(unsecured).denied();
    assert!(!replica.log().contains("cannot watch"), "{}", replica.log());
}

#[test]
fn warn_mode_logs_each_would_be_denial() {
    let namespace = namespace_with([deployment("worker", json!({}))]);
    crate::deploy::helm::rollback::set_mode(&namespace, "warn");
    namespace.apply(&stream([worker()])).warned();
    let fields = format!(
        r#"namespace="{}" name="worker" rules="auth-not-found""#,
        namespace.name
    );
    let log = shared().replica.log();
    assert!(
        log.lines()
            .any(|line| line.contains("would deny") && line.contains(&fields)),
        "{log}"
    );
}
