//! States that KEDA 2.20.2 and the HPA really leave, in which the obvious reading is wrong.

use super::*;
use crate::why::{overview::Overview, steps::may_ask_for_values};

const RELAYED: &str = "ScalingActive=False FailedGetExternalMetric rpc error: code = Unknown desc = error when getting metric values metric:s1-metric-api-value encountered error";
const DOWN: &str = "ScalingActive=False FailedGetExternalMetric the server is currently unable to handle the request";

fn failed(seconds_ago: i64, message: &str) -> [Event; 1] {
    [event("KEDAScalerFailed", seconds_ago, message)]
}

fn failing(spec: Value) -> State {
    let status = json!({"conditions": conditions(&["Ready=False TriggerError", "Active=False"])});
    scene(json!({"spec": spec, "status": status})).running(3, "1", &[RELAYED], json!({}))
}

fn prometheus(address: &str) -> Value {
    json!({"type": "prometheus", "metadata": {"serverAddress": address}})
}

/// With `metricType: Value` and a target of 10.
fn of_value(replicas: i32, ready: i32, value: &str, line: &str) -> State {
    let hpa = json!({
        "spec": {"metrics": [external("s0-rabbitmq", "target", json!({"type": "Value", "value": "10"}))]},
        "status": {"currentMetrics": [external("s0-rabbitmq", "current", json!({"value": value}))]},
    });
    let mut state =
        scene(json!({"spec": {"minReplicaCount": 1}})).running(replicas, "0", &[line], hpa);
    state.target.as_mut().unwrap().ready = Some(ready);
    state
}

#[test]
fn health_is_stale_once_the_fallback_is_removed() {
    let health = json!({"s0-rabbitmq": {"status": "Failing", "numberOfFailures": 12}});
    (scene(json!({"status": {"health": health}})).with_events(failed(100, "status: 500")))
        .gives(&[], &["trigger-recovered"])
        .says("14 against a target of 5");
}

#[test]
fn a_value_is_multiplied_by_the_ready_pods() {
    (of_value(3, 0, "30", "AbleToScale=True ScaleDownStabilized")
        .gives(&["no-ready-pod", "stabilization-window"], &[]))
    .says("30 against a target of 10, times 0 ready (`metricType: Value`), asks for 0")
    .says("it scales down to the minimum meanwhile");
    (of_value(1, 0, "30", "ScalingLimited=True TooFewReplicas")
        .gives(&["no-ready-pod"], &["at-minimum"]))
    .says("why 1: trigger 0 (rabbitmq) asks for 0, but that is below the minimum")
    .says("fix: get a pod ready");
}

#[test]
fn no_ready_pod_is_in_the_first_line() {
    let mut state = healthy();
    state.target.as_mut().unwrap().ready = Some(0);
    state
        .gives(&["no-ready-pod"], &[])
        .says(r#"limited: no pod of Deployment "worker" is ready yet (0 of 3)"#);
    state.target.as_mut().unwrap().ready = Some(1);
    state.gives(&[], &[]);
}

#[test]
fn a_runaway_value_is_not_told_to_raise_its_maximum() {
    let diagnosis =
        of_value(10, 10, "15", "ScalingLimited=True TooManyReplicas").gives(&["at-maximum"], &[]);
    let text = diagnosis
        .says("would reach any other")
        .says("`metricType: AverageValue`")
        .to_string();
    assert!(!text.contains("raise `maxReplicaCount`"), "{text}");
}

#[test]
fn an_old_error_is_dated() {
    let after = |seconds| {
        failing(json!({}))
            .with_events(failed(seconds, "status: 500"))
            .gives(&["trigger-server-error"], &[])
    };
    after(80)
        .says("(as of 1m 20s ago; the error may have changed)")
        .says("the latest error is in `kubectl logs");
    assert!(!after(20).to_string().contains("may have changed"));
}

#[test]
fn a_failing_trigger_freezes_the_count_or_keeps_it_from_falling() {
    (failing(json!({}))
        .with_events(failed(5, "status: 500"))
        .gives(&["trigger-server-error"], &[]))
    .says("why 3: the HPA cannot work out a count, so it is frozen");

    let target = json!({"type": "AverageValue", "averageValue": "10"});
    let hpa = json!({
        "spec": {"metrics": [external("s0-prometheus", "target", target.clone()), external("s1-metric-api-value", "target", target)]},
        "status": {"currentMetrics": [external("s0-prometheus", "current", json!({"averageValue": "3334m"})), {"type": ""}]},
    });
    let status = json!({
        "conditions": conditions(&["Ready=Unknown PartialTriggerError", "Active=True"]),
        "triggersActivity": {"s0-prometheus": {"isActive": true}, "s1-metric-api-value": {"isActive": false}},
    });
    let spec = json!({"triggers": [trigger("prometheus"), trigger("metrics-api")]});
    let state = scene(json!({"spec": spec, "status": status})).running(6, "0", &[RELAYED], hpa);
    (state.with_events(failed(10, "api returned 500")).gives(&["trigger-server-error"], &[]))
        .says("(prometheus): active; 20 against a target of 10 per replica asks for 2 replicas")
        .says("(metrics-api): fails; no value")
        .says("why 6: trigger 0 (prometheus) asks for 2, and while another trigger fails the count can rise but not fall");
}

#[test]
fn a_trigger_that_fails_at_zero_is_not_called_inactive() {
    let status = json!({"conditions": conditions(&["Ready=True", "Active=False"]), "triggersActivity": {"s0-rabbitmq": {"isActive": false}}});
    let mut state = scene(json!({"status": status}))
        .at_zero()
        .with_events(failed(5, "status: 401"));
    state.metrics.insert(
        "s0-rabbitmq".into(),
        Err("metric:s0-rabbitmq encountered error".into()),
    );
    state
        .gives(&["trigger-credentials-refused"], &[])
        .says("(rabbitmq): fails; no value");
}

#[test]
fn no_value_is_asked_for_where_none_can_come() {
    assert!(may_ask_for_values(&healthy().at_zero()));
    assert!(!may_ask_for_values(&healthy().running(
        3,
        "1",
        &[DOWN],
        json!({})
    )));
    assert!(!may_ask_for_values(&State {
        operator: Some(workload("keda-operator", 0)),
        ..healthy().at_zero()
    }));
}

#[test]
fn a_request_that_gets_no_answer_is_a_cause() {
    let idle = with_conditions(&["Ready=True", "Active=False"]).at_zero();
    State {
        has_silent_operator: true,
        ..idle
    }
    .gives(&["operator-not-answering"], &[]);
}

#[test]
fn what_was_deleted_is_told_from_what_never_was() {
    let metadata = "{queueName: jobs, mode: QueueLength, value: '5'}";
    let triggers = format!(
        "triggers: [{{type: rabbitmq, metadata: {metadata}, authenticationRef: {{name: auth}}}}]"
    );
    let objects = [
        testing::authentication("secretTargetRef: [{parameter: host, name: gone, key: token}]"),
        testing::scaled_object(&triggers),
        testing::deployment("containers: [{name: app}]"),
    ];
    let works = diagnose(&healthy().judged(&objects));
    assert_eq!(works.causes[0].rule, "auth-source-not-found");
    works.says("KEDA still scales on what it read earlier");
    let fails = diagnose(&failing(json!({})).judged(&objects));
    assert!(!fails.to_string().contains("still scales"));

    let lonely = [testing::scaled_object(&format!(
        "triggers: [{{{}}}]",
        testing::TRIGGER
    ))];
    let left = healthy().running(2, "5", &["AbleToScale=False FailedGetScale"], json!({}));
    let diagnosis = State {
        target: None,
        ..left
    }
    .judged(&lonely)
    .gives(&["target-not-found"], &[]);
    assert_eq!(
        diagnosis.says("no longer exists").replicas.unwrap().current,
        None
    );
}

#[test]
fn a_cooldown_names_the_threshold_that_hides_the_work() {
    let trigger = json!({"type": "rabbitmq", "metadata": {"activationValue": "50"}});
    let status = json!({"conditions": conditions(&["Ready=True", "Active=False"]), "lastActiveTime": ago(100).to_string()});
    (scene(json!({"spec": {"triggers": [trigger]}, "status": status}))
        .gives(&["cooling-down"], &[]))
    .says(r#"has 14, which is not above its activation threshold: "activationValue" is "50""#);
}

#[test]
fn a_trigger_is_known_by_the_path_in_its_error() {
    let stats =
        json!({"type": "metrics-api", "metadata": {"url": "http://stats.apps.svc/shop/refunds"}});
    let error = "error requesting metrics endpoint: /shop/refunds: api returned 500";
    (failing(json!({"triggers": [prometheus("http://prometheus.svc/shop"), stats]}))
        .with_events(failed(5, error)))
    .gives(&["trigger-server-error"], &[])
    .says(r#"trigger 1 (metrics-api) gets an HTTP 5xx error from "stats.apps.svc""#);
}

#[test]
fn a_window_says_where_the_count_comes_from_and_how_long_it_holds() {
    (healthy().running(8, "625m", &["AbleToScale=True ScaleDownStabilized"], json!({})))
        .gives(&["stabilization-window"], &[])
        .says("the highest count asked for in the last 5m 0s, so at this load 8 holds for at most that long")
        .says("climbs back to that count after a spell at zero");
}

#[test]
fn a_scaled_job_is_read_with_its_threshold_and_its_strategy() {
    let idle = |metadata| {
        let status = json!({"conditions": conditions(&["Ready=True", "Active=False"])});
        scaled_job(
            json!({"spec": {"triggers": [{"type": "prometheus", "metadata": metadata}]}, "status": status}),
        )
    };
    idle(json!({"activationThreshold": "50"})).gives(&[], &["may-be-below-activation"]);
    idle(json!({"activationThreshold": "0"})).gives(&[], &[]);

    let mut custom = scaled_job(
        json!({"spec": {"maxReplicaCount": 4, "scalingStrategy": {"strategy": "custom"}}}),
    );
    custom.jobs.as_mut().unwrap().all = vec![Default::default(); 8];
    custom
        .gives(&["at-maximum"], &[])
        .says("it has 8 unfinished Jobs; with the `custom` strategy");
}

#[test]
fn a_zero_that_may_be_an_empty_result_is_a_note() {
    let at_zero = |metadata| {
        let spec = json!({"triggers": [{"type": "prometheus", "metadata": metadata}]});
        scene(json!({"spec": spec})).running(1, "0", &[], json!({}))
    };
    at_zero(json!({})).gives(&[], &["zero-may-be-empty"]);
    at_zero(json!({"ignoreNullValues": "false"})).gives(&[], &[]);
}

#[test]
fn an_empty_token_is_not_hidden() {
    let error = "error parsing prometheus metadata: bearer token=<empty> is required when bearer auth is enabled";
    failing(json!({}))
        .with_events(failed(5, error))
        .gives(&["trigger-failed"], &[])
        .says("token=<empty>");
}

#[test]
fn one_dead_server_is_one_entry() {
    let mut overview = Overview::new(Vec::new());
    overview.add(diagnose(&healthy()));
    overview.add(diagnose(&healthy().running(
        10,
        "9",
        &["ScalingLimited=True TooManyReplicas"],
        json!({}),
    )));
    for address in ["http://a.svc", "http://b.svc", "http://b.svc"] {
        let state = failing(json!({"triggers": [prometheus(address)]}));
        overview.add(diagnose(&state.with_events(failed(5, "status: 503"))));
    }
    let text = overview.to_string();
    let headings = text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with(' '));
    assert_eq!(
        Vec::from_iter(headings),
        [
            r#"broken: 2 objects, at "b.svc" [trigger-server-error]"#,
            r#"broken: 1 object, at "a.svc" [trigger-server-error]"#,
            "limited: 1 object [at-maximum]",
            "Looked at 5 objects: 4 not healthy. `scaleguard why NAME -n NAMESPACE` gives the evidence.",
        ]
    );
}
