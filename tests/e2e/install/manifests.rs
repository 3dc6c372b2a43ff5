//! The chart and the plain manifests are the same install.

use serde_json::{Value, json};

use super::{
    chart::{CHART, objects, pod_spec},
    programs::Helm,
};
use crate::harness::{Tool, with_warn_on_change};

#[track_caller]
fn assert_chart_equals(folder: &str, values: &Value) {
    let mut expected = objects(Tool::new("kubectl").args(["kustomize", folder]).run());
    expected.remove("Namespace/scaleguard").unwrap();
    for helm in Helm::BOTH {
        let chart = objects(helm.template(CHART, values));
        assert_eq!(
            Vec::from_iter(chart.keys()),
            Vec::from_iter(expected.keys())
        );
        for (key, object) in &chart {
            assert_eq!(*object, expected[key], "{helm:?}: {key}");
        }
    }
}

#[test]
fn the_chart_renders_the_manifests() {
    assert_chart_equals("manifests", &json!({}));
}

#[test]
fn the_chart_renders_the_cert_manager_overlay() {
    assert_chart_equals(
        "certs/cert-manager",
        &json!({"certificate": {"certManager": {"enabled": true}}}),
    );
}

#[test]
fn the_chart_renders_the_component_that_warns_on_change() {
    let values = json!({"webhook": {"warnOnChange": true}});
    assert_chart_equals(with_warn_on_change().to_str().unwrap(), &values);
}

#[test]
fn the_image_is_this_release() {
    assert_eq!(
        pod_spec(&json!({}))["containers"][0]["image"],
        concat!("scaleguard:", env!("CARGO_PKG_VERSION"))
    );
}
