//! The HPA, and the arithmetic on its values.

use super::*;
use crate::why::ScalingState;

fn running(replicas: i32, average: &str, lines: &[&str]) -> State {
    healthy().running(replicas, average, lines, json!({}))
}

#[test]
fn all_is_well_with_the_value_and_the_count() {
    let diagnosis = healthy().gives(&[], &[]);
    assert_eq!(
        diagnosis.to_string(),
        "healthy: nothing holds it back\n\n\
         ScaledObject \"worker\" in namespace \"shop\" scales Deployment \"worker\" from 0 to 10; now 3, 3 ready\n  \
         trigger 0 (rabbitmq): 14 against a target of 5 per replica asks for 3 replicas\n  \
         why 3: trigger 0 (rabbitmq) asks for that many\n"
    );
}

#[test]
fn the_rounding_of_an_average_adds_no_replica() {
    for pods in 1..=60_i32 {
        for total in 0..=200_i32 {
            let average = format!("{}m", (total * 1000 + pods - 1) / pods);
            let reading = diagnose(&running(pods, &average, &[])).triggers.remove(0);
            assert_eq!(
                (reading.value, reading.replicas),
                (Some(f64::from(total)), Some((total + 4) / 5))
            );
        }
    }
}

#[test]
fn each_type_of_metric_has_its_own_arithmetic() {
    let resource = |name, field: &str, value| json!({"type": "Resource", "resource": {"name": name, field: value}});
    let hpa = json!({
        "spec": {"metrics": [
            external("s2-redis", "target", json!({"type": "Value", "value": "10"})),
            resource("cpu", "target", json!({"type": "Utilization", "averageUtilization": 60})),
            resource("memory", "target", json!({"type": "AverageValue", "averageValue": "256Mi"})),
        ]},
        "status": {"currentMetrics": [
            external("s2-redis", "current", json!({"value": "5"})),
            resource("cpu", "current", json!({"averageUtilization": 90, "averageValue": "90m"})),
            resource("memory", "current", json!({"averageValue": "67108864"})),
        ]},
    });
    let triggers = ["cpu", "memory", "redis"].map(trigger);
    (scene(json!({"spec": {"triggers": triggers}}))
        .running(4, "0", &[], hpa)
        .gives(&[], &[]))
    .says("(cpu): 90% against a target of 60% asks for 6 replicas")
    .says("(memory): 64Mi against a target of 256Mi asks for 1 replica")
    .says("(redis): 5 against a target of 10, times 4 ready (`metricType: Value`), asks for 2 replicas");
}

#[test]
fn an_average_is_over_the_pods_that_exist() {
    let with_pods = |existing, average| {
        let mut state = running(8, average, &[]);
        state.target.as_mut().unwrap().existing = Some(existing);
        diagnose(&state).triggers[0].value
    };
    assert_eq!(with_pods(2, "20"), Some(40.0));
    assert_eq!(with_pods(0, "-9223372036854775808m"), None);
}

#[test]
fn the_maximum_holds_it_back_and_the_minimum_is_a_note() {
    let diagnosis = (running(10, "9", &["ScalingLimited=True TooManyReplicas"])
        .gives(&["at-maximum"], &[]))
    .says("maximum of 10 replicas, and the triggers ask for 18");
    assert_eq!(diagnosis.state, ScalingState::Limited);
    running(10, "5", &["ScalingLimited=False DesiredWithinRange"]).gives(&[], &[]);

    for line in [
        "ScalingLimited=True TooFewReplicas",
        "AbleToScale=True ScaleDownStabilized",
    ] {
        (scene(json!({"spec": {"minReplicaCount": 3}})).running(3, "1", &[line], json!({})))
            .gives(&[], &["at-minimum"])
            .says("healthy: nothing holds it back; it is at its minimum of 3 replicas, and the triggers ask for 1 [");
    }
    running(1, "0", &["ScalingLimited=True TooFewReplicas"]).gives(&[], &[]);
}

#[test]
fn a_window_or_a_policy_is_named_with_its_setting() {
    let behaving = |replicas, average, line, behavior: Value| {
        healthy().running(
            replicas,
            average,
            &[line],
            json!({"spec": {"behavior": behavior}}),
        )
    };
    (running(4, "1", &["AbleToScale=True ScaleDownStabilized"])
        .gives(&["stabilization-window"], &[]))
    .says("scaleDown.stabilizationWindowSeconds`, which is by default 300");
    let window = json!({"scaleUp": {"stabilizationWindowSeconds": 120}});
    (behaving(2, "20", "AbleToScale=True ScaleUpStabilized", window)
        .gives(&["stabilization-window"], &[]))
    .says("delays scaling up, and the triggers ask for 8");
    let slow =
        json!({"scaleUp": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 600}]}});
    (behaving(2, "20", "ScalingLimited=True ScaleUpLimit", slow).gives(&["scaling-policy"], &[]))
        .says("1 pod in 600s");
    let disabled = json!({"scaleDown": {"selectPolicy": "Disabled"}});
    behaving(4, "1", "ScalingLimited=True ScaleDownLimit", disabled)
        .gives(&["scaling-disabled"], &[]);
}

#[test]
fn tolerance_is_named_only_where_it_changes_the_count() {
    running(4, "5400m", &[])
        .gives(&[], &["within-tolerance"])
        .says("8% off its target");
    running(4, "4900m", &[]).gives(&[], &[]);
    running(4, "6", &[]).gives(&[], &[]);
    let wide = json!({"spec": {"behavior": {"scaleUp": {"tolerance": "250m"}}}});
    healthy()
        .running(4, "6", &[], wide)
        .gives(&[], &["within-tolerance"])
        .says("tolerance of 25%");
}

#[test]
fn an_hpa_that_cannot_work_is_broken() {
    for (line, rule) in [
        ("AbleToScale=False FailedUpdateScale", "hpa-cannot-scale"),
        (
            "ScalingActive=False FailedGetResourceMetric",
            "hpa-metrics-unavailable",
        ),
        (
            "ScalingActive=False FailedGetExternalMetric",
            "hpa-metrics-unavailable",
        ),
        ("ScalingActive=False AmbiguousSelector", "hpa-inactive"),
    ] {
        // Its other conditions and its values are stale by then.
        let stale = running(10, "9", &[line, "ScalingLimited=True TooManyReplicas"]);
        stale.gives(&[rule], &[]);
    }
    State {
        hpa: Lookup::Absent,
        ..healthy()
    }
    .gives(&["hpa-missing"], &[])
    .says("why 3: there is no HPA");
    let unread = json!({"status": {"currentMetrics": [{"type": ""}]}});
    (healthy()
        .running(3, "0", &[], unread)
        .gives(&["hpa-metrics-unavailable"], &[]))
    .says("will not scale down");
}
