//! One cluster through releases of KEDA: 2.20, the upgrade to 2.21, and one that is yet to come.

use serde_json::{Value, json};

use crate::{
    fixtures::*,
    harness::{Cluster, eventually},
};

/// Each works on KEDA 2.20. The names say what 2.21 does to them.
fn stored() -> Vec<Value> {
    let authentication = |name, spec| keda("TriggerAuthentication", name, spec);
    let from_secret = |names: &[&str]| {
        let reference = |name| json!({"parameter": name, "name": "broker", "key": "url"});
        json!({"secretTargetRef": Value::from_iter(names.iter().map(reference))})
    };
    let vault = |login: Value| {
        let secrets = json!([{"parameter": "bearerToken", "path": "a", "key": "a"}]);
        let vault = json!({"address": "https://vault.example.com", "authentication": "kubernetes", "role": "r", "mount": "m", "secrets": secrets});
        json!({"hashiCorpVault": vault.with(login)})
    };
    let prometheus = |mode| json!({"serverAddress": "http://prometheus.monitoring", "query": "sum(up)", "threshold": "1", "authModes": mode});
    let api_token = "/var/run/secrets/kubernetes.io/serviceaccount/token";
    let triggers = [
        (
            "bound",
            "prometheus",
            prometheus("bearer"),
            json!({"boundServiceAccountToken": [{"parameter": "bearerToken", "serviceAccountName": "default"}]}),
        ),
        (
            "vault-default",
            "prometheus",
            prometheus("bearer"),
            vault(json!({})),
        ),
        (
            "vault-api-token",
            "prometheus",
            prometheus("bearer"),
            vault(json!({"credential": {"serviceAccount": api_token}})),
        ),
        (
            "vault-account",
            "prometheus",
            prometheus("bearer"),
            vault(json!({"credential": {"serviceAccountName": "default"}})),
        ),
        (
            "oauth",
            "prometheus",
            prometheus("oauth"),
            from_secret(&["oauthTokenURI", "clientID"]),
        ),
        (
            "build-id",
            "temporal",
            json!({"endpoint": "a.b:1", "taskQueue": "q", "buildId": "1"}),
            json!({}),
        ),
        (
            "custom-mode",
            "metrics-api",
            json!({"url": "http://a.b", "valueLocation": "n", "targetValue": "1", "authMode": "custom"}),
            from_secret(&["customAuthHeader", "customAuthValue"]),
        ),
        (
            "pipelines",
            "azure-pipelines",
            json!({"poolID": "1", "organizationURL": "https://a.b/c"}),
            from_secret(&["personalAccessToken"]),
        ),
        (
            "aggregator",
            "splunk-observability",
            json!({"query": "q", "duration": "1", "queryAggregator": "median", "targetValue": "1", "activationTargetValue": "1"}),
            from_secret(&["accessToken", "realm"]),
        ),
        (
            "graphite",
            "graphite",
            json!({"serverAddress": "http://a.b", "query": "q", "queryTime": "-1m"}),
            from_secret(&["username"]),
        ),
        (
            "unchanged",
            "prometheus",
            prometheus("bearer"),
            from_secret(&["bearerToken"]),
        ),
    ];
    let objects = triggers
        .into_iter()
        .flat_map(|(name, scaler, metadata, spec)| {
            let trigger =
                json!({"type": scaler, "metadata": metadata, "authenticationRef": {"name": name}});
            [
                deployment(name, json!({})),
                authentication(name, spec),
                scaled_object(name, [trigger]),
            ]
        });
    objects.chain([secret("broker", "url")]).collect()
}

#[test]
fn the_upgrade_report_names_each_thing_that_2_21_breaks() {
    let cluster = Cluster::empty(&[]);
    cluster.install_crds();
    cluster.create("keda", [operator("2.20.2", json!([]))]);
    let shop = cluster.create_namespace("shop");
    cluster.create("shop", stored());

    let today = shop.scaleguard(&["audit"]).run();
    assert_eq!(today.stdout.matches("CVE-2026-77524").count(), 1);

    let upgrade = |flags: &[&str]| {
        shop.scaleguard(&["audit", "--upgrade-to"])
            .args(flags)
            .run()
    };
    let findings = upgrade(&["2.21", "-o", "json"]).json()["findings"].take();
    let of_objects = findings
        .as_array()
        .unwrap()
        .iter()
        .filter(|found| found["kind"] == "ScaledObject");
    let mut found = Vec::from_iter(of_objects.map(|found| {
        ["name", "severity", "rule"]
            .map(|field| found[field].as_str().unwrap())
            .join(" ")
    }));
    found.sort();
    assert_eq!(
        found,
        [
            "aggregator error invalid-parameter",
            "bound error token-audience-missing",
            "build-id error removed-parameter",
            "custom-mode error invalid-parameter",
            "graphite warning changed-by-upgrade",
            "oauth warning changed-by-upgrade",
            "pipelines warning changed-by-upgrade",
            "vault-account error token-audience-missing",
            "vault-api-token error token-audience-missing",
            "vault-default warning token-audience-missing",
        ]
    );
    upgrade(&["2.21.1"]).says(r#"- {namespace: "shop", name: "default", audience: AUDIENCE}"#);
    assert_eq!(upgrade(&["2.99"]).says("knows KEDA up to").code, Some(2));
}

#[test]
fn the_webhook_follows_the_operators_release_and_says_once_what_concerns_it() {
    let cluster = Cluster::start();
    cluster.create("keda", [operator("2.21.1", json!([]))]);
    let config = crate::harness::scratch().join("config.yaml");
    std::fs::write(&config, "rules: {metrics-api-unavailable: 'off'}").unwrap();
    let replica = cluster.serve(&["--grace-period=1s", "--config", config.to_str().unwrap()]);
    let shop = cluster.create_namespace("shop");
    cluster.create("shop", dependencies());
    let apply = |scaler| {
        let metadata =
            json!({"host": "clickhouse.analytics", "query": "SELECT 1", "targetQueryValue": "10"});
        let object = scaled_object("worker", [json!({"type": scaler, "metadata": metadata})]);
        shop.kubectl(&["apply", "--dry-run=server", "-f", "-"])
            .stdin(&stream([object]))
            .run()
    };
    apply("clickhouse").quiet();
    apply("clickhose")
        .denied()
        .says("did you mean `clickhouse`?");

    for (version, subject, message) in [
        ("2.20.2", "CVE-2026-77524", "has CVE-2026-77524"),
        ("2.99.0", "2.99", "is newer than"),
    ] {
        let operator = operator(version, json!([]));
        cluster.patch("keda", &operator, operator.clone());
        eventually("the metric shows it, and nothing else", || {
            let shown = |labels| replica.metric("scaleguard_installation_findings", labels);
            (shown(&[("subject", subject)]), shown(&[])) == (1.0, 1.0)
        });
        apply("clickhose").omits(message);
        assert_eq!(replica.log().matches(message).count(), 1);
    }
    apply("clickhose").warned();
    shop.scaleguard(&["audit"])
        .ok()
        .says("keda-newer-than-catalog");
}
