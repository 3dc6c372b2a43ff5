//! The alert rules and the dashboard.

use std::{collections::BTreeSet, process::Command};

use serde_json::{Value, json};

use super::chart::{CHART, objects, template, text, yaml};
use crate::harness::{Cluster, ROOT, eventually};

#[test]
#[ignore = "needs promtool on PATH"]
fn each_alert_fires_and_stays_quiet_under_promtool() {
    const CASES: &str = "tests/e2e/install/data/alerts.yaml";
    let output = Command::new("promtool")
        .args(["test", "rules", &format!("{ROOT}/{CASES}")])
        .output()
        .unwrap();
    let said = [output.stdout, output.stderr].concat();
    let said = String::from_utf8_lossy(&said);
    assert!(output.status.success(), "{said}");

    let list = |value: &Value| value.as_array().unwrap().clone();
    let tests = list(&yaml(CASES)["tests"]);
    let cases = tests.iter().flat_map(|test| list(&test["alert_rule_test"]));
    let tested = cases.map(|case| (case["alertname"].to_string(), case["exp_alerts"].is_array()));
    let groups = list(&yaml(&format!("{CHART}/files/alerts.yaml"))["groups"]);
    let rules = groups.iter().flat_map(|group| list(&group["rules"]));
    let all = rules.flat_map(|rule| [true, false].map(|fires| (rule["alert"].to_string(), fires)));
    assert_eq!(BTreeSet::from_iter(tested), BTreeSet::from_iter(all));
}

#[test]
fn the_chart_carries_the_alerts_and_the_dashboard() {
    let on = json!({"enabled": true, "labels": {"release": "prometheus"}});
    let chart = objects(template(
        &json!({"monitoring": {"serviceMonitor": on, "prometheusRule": on, "dashboard": on}}),
    ));
    let file = |name| text(&format!("{CHART}/files/{name}"));

    assert_eq!(
        chart["ServiceMonitor/scaleguard"]["metadata"]["labels"]["release"],
        "prometheus"
    );
    let alerts: Value = serde_saphyr::from_str(&file("alerts.yaml")).unwrap();
    assert_eq!(chart["PrometheusRule/scaleguard"]["spec"], alerts);
    let dashboard = chart["ConfigMap/scaleguard-dashboard"]["data"]["scaleguard.json"].as_str();
    assert_eq!(dashboard.unwrap().trim(), file("dashboard.json").trim());
}

#[test]
fn the_alerts_on_an_outage_name_series_that_the_api_server_has() {
    let alerts = text(&format!("{CHART}/files/alerts.yaml"));
    let cluster = Cluster::start();
    for (policy, metric) in [
        ("Fail", "apiserver_admission_webhook_rejection_count"),
        ("Ignore", "apiserver_admission_webhook_fail_open_count"),
    ] {
        let selector = alerts.split_once(&format!("{metric}{{")).unwrap().1;
        let labels = selector.split_once('}').unwrap().0.split(", ");
        cluster.set_failure_policy(policy);
        eventually(&format!("{metric} counts a request"), || {
            cluster.probe();
            let metrics = cluster
                .api_server
                .request("GET /metrics", &Value::Null)
                .body;
            let mut series = metrics.lines().filter(|line| line.starts_with(metric));
            series.any(|line| labels.clone().all(|label| line.contains(label)))
        });
    }
}
