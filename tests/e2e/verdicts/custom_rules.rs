//! The example rules give one verdict in a file, at admission and in an audit.

use serde_json::{Value, json};

use crate::{
    fixtures::*,
    harness::{Cluster, Outcome},
};

const CONFIG: [&str; 4] = [
    "--config",
    concat!(env!("CARGO_MANIFEST_DIR"), "/examples/custom-rules.yaml"),
    "--keda-version",
    "2.20",
];

/// The custom rules that were broken or left unchecked, as `object rule`.
fn reported(outcome: &Outcome) -> Vec<String> {
    let report = outcome.json();
    let findings = report["findings"].as_array().unwrap().iter();
    let text = |finding: &Value, field| finding[field].as_str().unwrap().to_owned();
    let mut found: Vec<_> = findings
        .filter(|it| text(it, "rule").starts_with("custom/") || it["rule"] == "unchecked")
        .map(|it| format!("{} {}", text(it, "name"), text(it, "rule")))
        .collect();
    found.sort();
    found
}

#[test]
fn each_example_gives_one_verdict_through_check_kubectl_and_audit() {
    let prometheus = |address| json!({"type": "prometheus", "metadata": {"serverAddress": address, "query": "sum(jobs)", "threshold": "5"}});
    let sqs = |owner, reference: Value| {
        json!({"type": "aws-sqs-queue", "metadata": {"queueURL": "jobs", "awsRegion": "eu-west-1", "identityOwner": owner}}).with(reference)
    };
    // Each object but the first is named after the one rule that it breaks.
    let changes = [
        (
            "fine",
            json!({"triggers": [sqs("pod", json!({"authenticationRef": {"name": "role"}}))]}),
        ),
        (
            "allowed-prometheus",
            json!({"triggers": [prometheus("http://other.monitoring:9090")]}),
        ),
        ("allowed-scalers", json!({"triggers": [plain_trigger()]})),
        ("fallback-required", json!({"fallback": null})),
        ("no-zero-in-production", json!({"minReplicaCount": 0})),
        ("replica-cap", json!({"maxReplicaCount": 51})),
        (
            "workload-identity-only",
            json!({"triggers": [sqs("operator", json!({}))]}),
        ),
    ];
    let objects = changes.clone().map(|(name, change)| {
        let spec = json!({"minReplicaCount": 1, "maxReplicaCount": 50, "fallback": {"failureThreshold": 3, "replicas": 2}});
        scaled_object(name, [prometheus("http://prometheus.monitoring:9090")]).with(json!({"spec": spec})).with(json!({"spec": change}))
    });
    let expected: Vec<_> = changes[1..]
        .iter()
        .map(|(name, _)| format!("{name} custom/{name}"))
        .collect();
    let role = keda(
        "TriggerAuthentication",
        "role",
        json!({"podIdentity": {"provider": "aws"}}),
    );
    let labelled = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": {"environment": "production"}}});
    let around: Vec<_> = [labelled, role]
        .into_iter()
        .chain(changes.iter().map(|(name, _)| deployment(name, json!({}))))
        .collect();

    let cluster = Cluster::start();
    let namespace = cluster.create_namespace("shop");
    let replica = cluster.serve(&CONFIG);
    let files = stream(around.iter().chain(&objects).cloned());
    let check = namespace.scaleguard(&["check", "--complete", "-n", "shop", "-o", "json", "-"]);
    assert_eq!(reported(&check.args(CONFIG).stdin(&files).run()), expected);

    namespace.apply(&stream(around)).ok();
    for ((name, _), object) in changes.iter().zip(&objects) {
        let outcome = namespace.apply(&object.to_string());
        match *name {
            "fine" => outcome.ok().omits("custom/"),
            "fallback-required" => outcome.warned().says("custom/fallback-required"),
            _ => outcome
                .denied()
                .says("has an error")
                .says(&format!("custom/{name}")),
        };
    }

    drop(replica);
    cluster.set_failure_policy("Ignore");
    crate::harness::eventually("the objects are stored", || {
        namespace.apply(&files).succeeded()
    });
    let audit = namespace.scaleguard(&["audit", "-n", "shop", "-o", "json"]);
    assert_eq!(reported(&audit.args(CONFIG).run()), expected);
}
