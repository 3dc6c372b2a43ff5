//! One object, or one pod, cannot harm the others.

use serde_json::{Value, json};

use crate::{
    fixtures::*,
    harness::{Cluster, Registration, WEBHOOKS, eventually, shared},
    verdicts::rules::namespace_with,
};

#[test]
#[cfg_attr(
    not(debug_assertions),
    ignore = "only a debug build has a rule that panics"
)]
fn a_stored_object_that_makes_a_rule_panic_harms_nothing() {
    const NAME: &str = "scaleguard-test-panic";
    let cluster = Cluster::start();
    let replica = cluster.serve(&["--keda-version=2.20", "--grace-period=1s"]);
    let shop = cluster.create_namespace("shop");
    cluster.create("shop", [deployment(NAME, json!({}))]);

    let broken = scaled_object(NAME, [trigger_using("absent")]);
    shop.apply(&stream([broken.clone()]))
        .denied()
        .says("[auth-not-found]");
    let stored = scaled_object(NAME, [plain_trigger()]);
    shop.apply(&stream([stored]))
        .warned()
        .says("is unchecked: scaleguard failed on it");

    let panics = || replica.metric("scaleguard_panics_total", &[]);
    let before = panics();
    eventually("the monitor has met it in five passes", || {
        panics() >= before + 5.0
    });
    assert!(replica.is_ready());
    shop.apply(&stream([worker()]))
        .denied()
        .says("[auth-not-found]");
    let log = replica.log();
    let lines = Vec::from_iter(log.lines().filter(|line| line.contains("panicked")));
    assert!(
        matches!(lines[..], [line] if line.contains(NAME) && line.contains("size.rs")),
        "{log}"
    );

    let audit = shop.scaleguard(&["audit", "--keda-version=2.20"]).ok();
    audit.says("note[unchecked]").says("panicked at");
    let why = shop.scaleguard(&["why", NAME, "--keda-version=2.20"]).run();
    assert_ne!(why.says("scaleguard failed on it").code, Some(2));
}

#[test]
fn the_largest_object_is_denied_for_its_size() {
    let namespace = namespace_with(dependencies());
    let triggers = vec![json!({"type": "kafka", "metadata": {}}); 40_000];
    let response = shared()
        .cluster
        .dry_run(&namespace.name, &scaled_object("worker", triggers));
    assert!(response.body.contains("[object-too-large]"), "{response:?}");
}

#[test]
fn a_pod_learns_nothing_and_causes_no_read() {
    let cluster = Cluster::start();
    let replica = cluster.serve(&["--keda-version=2.20"]);
    cluster.create_namespace("shop");
    cluster.create(
        "shop",
        [deployment("worker", json!({})), secret("broker", "url")],
    );
    let answers = |path: &str| {
        let registration = Registration {
            path: path.into(),
            ..cluster.registration()
        };
        ["broker", "absent"].map(|secret| {
            let body = review("shop", &authentication("auth", secret)).to_string();
            replica.review(&registration, body).unwrap().json()["response"]["warnings"].take()
        })
    };
    let reads = || replica.metric("scaleguard_live_reads_total", &[]);

    let before = reads();
    for path in [
        "/",
        "/validate",
        "/validate/0123456789abcdef0123456789abcdef",
    ] {
        let [present, absent] = answers(path);
        assert!(present == absent && present.to_string().contains("unchecked"));
    }
    assert_eq!(reads(), before);
    let first = cluster.registration().path;
    assert!(matches!(answers(&first), [Value::Null, Value::Array(_)]));
    assert!(!replica.log().contains(&first));

    // To remove the path is to replace it.
    let remove = |index| json!({"op": "remove", "path": format!("/webhooks/{index}/clientConfig/service/path")});
    cluster.api(&format!("PATCH {WEBHOOKS}"), &(0..2).map(remove).collect());
    assert_ne!(cluster.registration().path, first);
    assert!(answers(&first)[0].is_array());

    // A configuration that names the public path keeps working.
    cluster.set_in_each_webhook("clientConfig/service/path", &"/validate".into());
    eventually("the public path is served", || {
        answers("/validate")[0].is_null()
    });
    eventually("that is logged", || {
        replica.log().contains("has no secret path")
    });
}
