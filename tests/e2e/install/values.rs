//! Values other than `config` that cannot work fail before anything is installed.

use serde_json::{Value, json};

use super::{
    chart::{CHART, pod_spec, template, text},
    programs::Helm,
};
use crate::harness::{eventually, free_address, http, shared};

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
fn the_chart_refuses_the_flags_with_which_the_pod_would_exit() {
    for (path, flag, good, bad) in [
        (
            "gracePeriod",
            "grace-period",
            "0s 1d2h3m4s5ms 7304484d",
            "5 1s1h 1m1m 7304485d",
        ),
        (
            "lookupTimeout",
            "lookup-timeout",
            "500ms",
            "-1s 99999999999999999999s",
        ),
        (
            "certificate.lifetime",
            "cert-lifetime",
            "1m 1095d",
            "59s999ms 1095d1s",
        ),
        (
            "certificate.caLifetime",
            "ca-lifetime",
            "2160h 36500d",
            "89d 36501d",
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
                assert_eq!(
                    starts(&format!("--{flag}={word}")),
                    expected,
                    "{flag} {word}"
                );
            }
        }
    }
}

/// Whether the binary gets past its flags. It has no API server, so it changes nothing.
fn starts(flag: &str) -> bool {
    let replica = shared().cluster.spawn_through(free_address(), &[flag]);
    let is_live = || http::get(replica.endpoint.admin, "/healthz").is_ok();
    let has_failed = || replica.log().lines().any(|line| line.starts_with("error:"));
    eventually("it serves or exits", || is_live() || has_failed());
    !has_failed()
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
