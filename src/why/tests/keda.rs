//! The links on KEDA's side: pauses, the operator, findings, Secrets, and the steps at zero.

use super::*;
use crate::why::{ScalingState, state::SecretProducer};

fn annotated(name: &str, value: &str) -> State {
    scene(json!({"metadata": {"annotations": {format!("autoscaling.keda.sh/{name}"): value}}}))
}

#[test]
fn a_pause_is_read_as_keda_reads_it() {
    let mut paused = annotated("paused-replicas", "0");
    paused.hpa = Lookup::Absent;
    let diagnosis = (paused.gives(&["paused"], &[]).says("paused at 0 replicas")).says(
        "`kubectl annotate scaledobject/worker -n shop autoscaling.keda.sh/paused-replicas-`",
    );
    assert_eq!(diagnosis.state, ScalingState::Paused);
    annotated("paused", "no").gives(&["paused"], &[]);
    annotated("paused", "False").gives(&[], &[]);
    annotated("paused-scale-out", "true").gives(&["paused-scale-out"], &[]);
    annotated("force-activation", "true").gives(&["activation-forced"], &[]);

    let on = |minor, state| State {
        version: Version::v2(minor),
        ..state
    };
    on(12, annotated("paused", "false")).gives(&["paused"], &[]);
    on(17, annotated("paused-scale-in", "true")).gives(&[], &[]);
    let annotations = json!({"autoscaling.keda.sh/paused-replicas": "0"});
    scaled_job(json!({"metadata": {"annotations": annotations}})).gives(&[], &[]);
}

#[test]
fn a_one_way_pause_is_not_also_a_policy() {
    let behavior = json!({"spec": {"behavior": {"scaleDown": {"selectPolicy": "Disabled"}}}});
    (annotated("paused-scale-in", "true").running(
        3,
        "1",
        &["ScalingLimited=True ScaleDownLimit"],
        behavior,
    ))
    .gives(&["paused-scale-in"], &[]);
}

#[test]
fn an_object_that_is_being_deleted_says_so() {
    scene(json!({"metadata": {"deletionTimestamp": NOW}})).gives(&["being-deleted"], &[]);
}

#[test]
fn an_operator_that_is_down_outranks_the_status_that_it_left() {
    let with_operator = |desired, ready| State {
        operator: Some(Workload {
            desired,
            ready,
            ..workload("keda-operator", 0)
        }),
        ..with_conditions(&["Ready=False TriggerError"])
    };
    with_operator(0, Some(0))
        .gives(&["operator-down"], &[])
        .says("scaled to zero");
    with_operator(2, Some(0))
        .gives(&["operator-down"], &[])
        .says("0 of 2 pods");
    with_operator(2, Some(1)).gives(&["trigger-failed"], &[]);
    with_operator(1, None).gives(&["trigger-failed"], &[]);
}

#[test]
fn an_object_without_a_verdict_was_not_seen_by_keda() {
    for lines in [&[][..], &["Ready=Unknown"]] {
        let state = State {
            hpa: Lookup::Absent,
            ..with_conditions(lines)
        };
        state.gives(&["not-reconciled"], &[]);
    }
}

fn manifests(trigger: &str) -> [String; 2] {
    let triggers = format!("triggers: [{{{}, {trigger}}}]", testing::TRIGGER);
    [
        testing::deployment("containers: [{name: app}]"),
        testing::scaled_object(&triggers),
    ]
}

#[test]
fn a_finding_is_the_cause_and_kedas_error_its_evidence() {
    let ready =
        "Ready=False ScaledObjectCheckFailed failed to ensure HPA: missing required parameter";
    (with_conditions(&[ready]).judged(&manifests("authenticationRef: {name: gone}")))
        .gives(&["auth-not-found"], &[])
        .says("missing required parameter");
    let [_, lonely] = manifests("name: a");
    healthy()
        .judged(&[lonely])
        .gives(&["target-not-found"], &[]);
}

#[test]
fn a_finding_that_stops_nothing_is_a_note() {
    let [deployment, scaled] = manifests("name: a");
    let scaled = scaled.replace("podSelector", "metricName: a, podSelector");
    healthy()
        .judged(&[deployment, scaled])
        .gives(&[], &["deprecated-metric-name"]);
}

#[test]
fn a_failed_producer_is_the_root_once_it_matters() {
    let made = |mut state: State, secret_is_absent, line| {
        state.producers.push(SecretProducer {
            key: Key::new(
                Kind::of("external-secrets.io/v1", "ExternalSecret"),
                "shop",
                "vault",
            ),
            secret: Key::new(Kind::Secret, "shop", "broker"),
            secret_is_absent,
            conditions: parse(conditions(&[line])),
        });
        state
    };
    let refused = || {
        with_conditions(&["Ready=False TriggerError"]).with_events([event(
            "KEDAScalerFailed",
            5,
            "status: 401",
        )])
    };
    let failed = "Ready=False SecretSyncedError could not get secret data from provider";
    made(healthy(), true, failed)
        .gives(&["secret-not-synced"], &[])
        .says("from provider");
    made(healthy(), true, "Ready=Unknown").gives(&["secret-not-made"], &[]);
    made(healthy(), false, failed).gives(&[], &["secret-not-synced"]);
    made(healthy(), false, "Ready=True").gives(&[], &[]);
    made(refused(), false, failed)
        .gives(&["secret-not-synced", "trigger-credentials-refused"], &[]);
}

fn inactive(patch: Value) -> State {
    let status = json!({"conditions": conditions(&["Ready=True", "Active=False"])});
    scene(merged(json!({"status": status}), patch))
}

#[test]
fn zero_is_healthy_unless_there_is_work() {
    let idle = |value| {
        let trigger = json!({"type": "rabbitmq", "metadata": {"activationValue": "5"}});
        let mut state = inactive(json!({"spec": {"triggers": [trigger]}})).at_zero();
        state.metrics.insert("s0-rabbitmq".into(), Ok(value));
        state
    };
    idle(0.0)
        .gives(&[], &[])
        .says("no trigger is active, and it has 0 replicas");
    idle(5.0)
        .gives(&["below-activation"], &[])
        .says(r#""activationValue" is "5""#);
    idle(6.0)
        .gives(&["waiting-for-poll"], &[])
        .says("`pollingInterval`, which is 30 seconds");

    healthy().at_zero().gives(&["held-at-zero"], &[]);
    let refusal = event("KEDAScaleTargetActivationFailed", 5, "Failed to scale");
    healthy()
        .at_zero()
        .with_events([refusal])
        .gives(&["scale-refused"], &[]);
}

#[test]
fn the_cooldown_says_what_is_left_of_it() {
    let last_active = |seconds, spec: Value| {
        inactive(json!({"spec": spec, "status": {"lastActiveTime": ago(seconds).to_string()}}))
    };
    last_active(100, json!({}))
        .gives(&["cooling-down"], &[])
        .says("another 3m 20s");
    last_active(301, json!({})).gives(&[], &[]);
    last_active(100, json!({"minReplicaCount": 1})).gives(&[], &[]);
    last_active(100, json!({"minReplicaCount": 3, "idleReplicaCount": 0}))
        .gives(&["cooling-down"], &[]);
    (inactive(json!({"spec": {"initialCooldownPeriod": 9060}})).gives(&["cooling-down"], &[]))
        .says("`initialCooldownPeriod`");
}

#[test]
fn a_cron_trigger_shows_its_window_in_its_zone() {
    let cron = |start, end| {
        let metadata =
            json!({"timezone": "Europe/Paris", "start": start, "end": end, "desiredReplicas": "3"});
        scene(json!({"spec": {"triggers": [{"type": "cron", "metadata": metadata}]}}))
            .gives(&[], &[])
    };
    cron("0 8 * * *", "0 18 * * *").says("open until Wed 2026-03-04 18:00 CET, with 3 replicas");
    let next = cron("0 22 * * FRI", "0 6 * * SAT")
        .says("next window is from Fri 2026-03-06 22:00 CET to Sat 2026-03-07 06:00 CET");
    let json = serde_json::to_value(next).unwrap();
    assert_eq!(
        json["triggers"][0]["window"]["start"],
        "2026-03-06T22:00:00+01:00"
    );
}

#[test]
fn what_was_not_read_qualifies_the_all_clear() {
    let mut state = State {
        hpa: Lookup::Unknown(crate::engine::world::UnknownReason::Forbidden),
        ..healthy()
    };
    state.unchecked.push("the HPA: you may not read it".into());
    (state
        .gives(&[], &[])
        .says("nothing that could be checked holds it back"))
    .says("unchecked: the HPA");

    let copied = [
        "Ready=True",
        "HPAActive=False FailedGetResourceMetric missing request for cpu",
    ];
    state.scaled = with_conditions(&copied).scaled;
    state
        .gives(&["hpa-metrics-unavailable"], &[])
        .says("set that request");
}

#[test]
fn a_warning_is_the_root_only_of_a_failure_that_it_explains() {
    let trigger = "{type: prometheus, metadata: {serverAddress: 'http://localhost:9090', query: sum(up), threshold: '1'}}";
    let [deployment, _] = manifests("name: a");
    let objects = [
        deployment,
        testing::scaled_object(&format!("triggers: [{trigger}]")),
    ];
    let failing = |error| {
        let state = with_conditions(&["Ready=False TriggerError"]).judged(&objects);
        state.with_events([event("KEDAScalerFailed", 5, error)])
    };
    failing("connection refused").gives(&["loopback-address", "trigger-connection-refused"], &[]);
    failing("status: 401").gives(&["trigger-credentials-refused"], &["loopback-address"]);
    healthy().judged(&objects).gives(&[], &["loopback-address"]);
}
