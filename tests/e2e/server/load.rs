//! Many requests at once, and large Helm releases. These count verdicts, calls and memory, not time.

use std::{io::Write, thread};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use crate::{
    fixtures::*,
    harness::{Fault, eventually, shared},
    server::faults::{Subject, reads},
    verdicts::rules::namespace_with,
};

/// The answers to all the reviews, of which 64 are under way at once.
fn flood(subject: &Subject, reviews: &[Value]) -> Vec<Value> {
    thread::scope(|scope| {
        let shares = reviews.chunks(reviews.len().div_ceil(64));
        let ask = |share: &[Value]| Vec::from_iter(share.iter().map(|one| subject.respond(one)));
        let threads = Vec::from_iter(shares.map(|share| scope.spawn(move || ask(share))));
        let answers = threads.into_iter().flat_map(|one| one.join().unwrap());
        answers.collect()
    })
}

#[test]
fn in_a_flood_no_broken_object_passes_in_silence_and_no_valid_one_is_denied() {
    const COUNT: usize = 128;
    let (subject, proxy) = Subject::behind_proxy(&["--lookup-timeout", "100s"]);
    let (hurried, slow_proxy) = Subject::behind_proxy(&["--lookup-timeout", "1200ms"]);
    let namespace = &subject.namespace;
    let reviews = Vec::from_iter((0..COUNT).map(|number| {
        let (name, key) = (format!("flood-{number}"), ["url", "uri"][number % 2]);
        let objects = [authentication(&name, &name), secret(&name, key)];
        shared().cluster.create(namespace, objects);
        review(namespace, &scaled_object("worker", [trigger_using(&name)]))
    }));

    for fault in [Fault::Slow, Fault::SomeTooManyRequests] {
        slow_proxy.set(fault);
        for pair in flood(&hurried, &reviews).chunks(2) {
            let (valid, broken) = (&pair[0], &pair[1]);
            assert_eq!(valid["allowed"], true, "{fault:?}: {valid}");
            let is_unchecked = broken["warnings"].to_string().contains("is unchecked");
            assert!(
                broken["allowed"] == false || is_unchecked,
                "{fault:?}: {broken}"
            );
        }
    }

    proxy.take_calls();
    for (number, answer) in flood(&subject, &reviews).iter().enumerate() {
        assert_eq!(answer["allowed"], number % 2 == 0, "{answer}");
        assert_eq!(answer["warnings"], Value::Null);
    }
    // Each Secret and each denial's authentication once. Denials share their other reads.
    let mut calls = reads(&proxy, namespace);
    calls.retain(|call| !call.contains("limit="));
    assert!(calls.len() <= COUNT * 2, "{calls:?}");
}

#[test]
fn a_large_chart_is_judged_whole() {
    let chart = |key: &'static str| {
        (0..100).flat_map(move |number| {
            let name = format!("worker-{number}");
            let key = if number == 99 { key } else { "url" };
            [
                deployment(&name, json!({})),
                secret(&name, key),
                authentication(&name, &name),
                scaled_object(&name, [trigger_using(&name)]),
            ]
        })
    };
    let (namespace, cluster) = (namespace_with([]), &shared().cluster);
    let (subject, proxy) = Subject::behind_proxy(&["--lookup-timeout", "100s"]);
    for (revision, key) in [(1, "url"), (2, "uri")] {
        cluster.create(
            &namespace.name,
            [record(
                &namespace.name,
                "shop",
                revision,
                &stream(chart(key)),
            )],
        );
        let scaled = chart(key).filter(|object| object["kind"] == "ScaledObject");
        let reviews = Vec::from_iter(scaled.map(|object| by_helm(&namespace.name, "shop", object)));
        proxy.take_calls();
        let answers = flood(&subject, &reviews);
        let denied = answers.iter().filter(|answer| answer["allowed"] == false);
        assert_eq!(denied.count(), usize::from(key == "uri"));
        assert!(answers.iter().all(|answer| answer["warnings"].is_null()));

        let calls = reads(&proxy, &namespace.name);
        let is_needless = |call: &&String| call.contains("worker-") && !call.contains("worker-99");
        assert_eq!(calls.iter().find(is_needless), None);
        assert!(
            !calls.iter().any(|call| call.contains("labelSelector")),
            "{calls:?}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn large_records_leave_half_the_memory_limit_free() {
    let variable = |number| {
        format!("        - name: SETTING_{number}\n          value: https://a.b/{number}\n")
    };
    let env: String = (0..30).map(variable).collect();
    let item = |number| {
        format!(
            "- apiVersion: apps/v1\n  kind: Deployment\n  metadata: {{name: w{number}}}\n  spec:\n   \
             template:\n    spec:\n      containers:\n      - name: app\n        env:\n{env}"
        )
    };
    let list = format!(
        "apiVersion: v1\nkind: List\nitems:\n{}",
        String::from_iter((0..5000).map(item))
    );
    let flow = format!("a: [{}]", "{a: b},".repeat(1 << 21));
    let aliases = format!(
        "a: &a [{}]\nb: [{}]",
        "{a: b},".repeat(400),
        "*a,".repeat(400)
    );

    let (subject, _proxy) = Subject::behind_proxy(&["--lookup-timeout", "10s"]);
    let namespace = &subject.namespace;
    let broken = scaled_object("worker", [trigger_using("gone")]);
    let releases = [("list", list), ("flow", flow), ("aliases", aliases)];
    let reviews = releases.map(|(name, text)| {
        let manifest = format!("{text}\n{}", stream([broken.clone()]));
        (shared().cluster).create(namespace, [record(namespace, name, 1, &manifest)]);
        by_helm(namespace, name, broken.clone())
    });
    // The unpacking goes on after an answer.
    eventually("each record has been unpacked", || {
        let answers = flood(&subject, &reviews);
        let is_unseen = |answer: &Value| answer.to_string().contains("unseen-release");
        answers[0]["allowed"] == false && answers[1..].iter().all(is_unseen)
    });

    let status = std::fs::read_to_string(format!("/proc/{}/status", subject.replica.id())).unwrap();
    let peak = status
        .split_once("VmHWM:")
        .unwrap()
        .1
        .split_whitespace()
        .next();
    assert!(
        peak.unwrap().parse::<usize>().unwrap() < 128 << 10,
        "{status}"
    );
}

/// Helm's record of a release that it has begun to apply.
fn record(namespace: &str, name: &str, revision: u32, manifest: &str) -> Value {
    let release = json!({"name": name, "namespace": namespace, "manifest": manifest});
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(release.to_string().as_bytes()).unwrap();
    let labels = json!({"owner": "helm", "name": name, "status": "pending-upgrade"});
    json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": format!("sh.helm.release.v1.{name}.v{revision}"), "labels": labels},
        "stringData": {"release": BASE64_STANDARD.encode(gzip.finish().unwrap())},
    })
}

fn by_helm(namespace: &str, release: &str, object: Value) -> Value {
    let object = object
        .annotated("meta.helm.sh/release-name", release)
        .annotated("meta.helm.sh/release-namespace", namespace);
    review(namespace, &object).with(json!({"request": {"options": {"fieldManager": "helm"}}}))
}
