//! Values other than `config` that cannot work fail before anything is installed.

use serde_json::{Value, json};

use super::{
    chart::{CHART, pod_spec, template, text},
    programs::Helm,
};
use crate::harness::Tool;

#[test]
fn the_chart_refuses_values_that_cannot_work() {
    for (values, cause) in [
        (json!({"replica": 3}), "replica"),
        (
            json!({"webhook": {"failurePolicy": "fail"}}),
            "failurePolicy",
        ),
        (
            json!({"webhook": {"objectSelector": {"team": "a"}}}),
            "objectSelector",
        ),
        (json!({"keda": {"version": 2.20}}), "version"),
        (json!({"networkPolicy": {"enabled": true}}), "webhookFrom"),
        (
            json!({"clientCertificate": {"required": true}}),
            "caConfigMap",
        ),
        (json!({"ports": {"webhook": 443}}), "1,024"),
        (json!({"ports": {"webhook": 8080}}), "must differ"),
        (
            json!({"clientCertificate": {"caConfigMap": "ca"}}),
            "needs clientCertificate.names",
        ),
        (
            json!({"hostNetwork": true, "ports": {"webhook": 10250}}),
            "kubelet",
        ),
        (
            json!({"config": {"secretMakers": [{"group": "", "kind": "C", "resource": "*"}]}}),
            "resource",
        ),
    ] {
        for helm in Helm::BOTH {
            let outcome = helm.template(CHART, &values).says(cause);
            assert!(!outcome.succeeded(), "{values}");
        }
    }
}

#[test]
fn the_schema_and_the_binary_agree_on_durations_and_versions() {
    for (path, flag, good, bad) in [
        (
            "gracePeriod",
            "grace-period",
            "0s 1d2h3m4s5ms 999999d",
            "5 1s1h 1m1m 7304485d",
        ),
        (
            "lookupTimeout",
            "lookup-timeout",
            "500ms",
            "-1s 99999999999999999999s",
        ),
        (
            "keda.version",
            "keda-version",
            "2.9 v2.20.1-fips",
            "1.5 latest",
        ),
    ] {
        for (words, expected) in [(good, true), (bad, false)] {
            for word in words.split(' ') {
                let values = path
                    .rsplit('.')
                    .fold(json!(word), |it, key| json!({key: it}));
                assert_eq!(template(&values).succeeded(), expected, "{values}");
                let binary = Tool::new(env!("CARGO_BIN_EXE_scaleguard"));
                let serve = binary.args(["serve", "--dry-run", &format!("--{flag}={word}")]);
                assert_eq!(serve.run().succeeded(), expected, "{flag} {word}");
            }
        }
    }
}

#[test]
fn a_value_left_empty_is_the_default() {
    let values = json!({"keda": {"version": null}, "hints": null, "ports": null, "podLabels": null, "podAnnotations": null, "certificate": {"lifetime": null}});
    assert_eq!(pod_spec(&values), pod_spec(&json!({})));
}

#[test]
fn the_values_in_the_manual_render() {
    let manual = text("docs/install.md");
    let examples = Vec::from_iter(manual.split("```yaml\n# values.yaml\n").skip(1));
    assert!(!examples.is_empty());
    for example in examples {
        let values: Value = serde_saphyr::from_str(example.split("```").next().unwrap()).unwrap();
        template(&values).ok();
    }
}
