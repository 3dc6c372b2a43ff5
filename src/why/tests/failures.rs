//! The errors are in the words of a KEDA 2.20.2 operator, or of the clients that it is built with.

use super::*;

fn failing() -> State {
    let hpa = "ScalingActive=False FailedGetExternalMetric error when getting metric values metric:s0-rabbitmq encountered error";
    with_conditions(&["Ready=False TriggerError", "Active=False"]).running(
        3,
        "1",
        &[hpa],
        json!({}),
    )
}

fn failed(seconds_ago: i64, message: &str) -> Event {
    event("KEDAScalerFailed", seconds_ago, message)
}

const DNS: &str = "dial tcp: lookup broker.queues on 10.96.0.10:53: no such host";

#[test]
fn an_error_becomes_its_cause() {
    for (rule, errors) in [
        (
            "trigger-dns-failed",
            &[DNS, "dial tcp: lookup a.b: i/o timeout"][..],
        ),
        (
            "trigger-connection-refused",
            &[
                "kafka: client has run out of available brokers to talk to: dial tcp 10.0.0.1:9092: connect: connection refused",
            ],
        ),
        (
            "trigger-unreachable",
            &[
                r#"Get "http://a.b/api/v1/query?query=forbidden_total": context deadline exceeded"#,
                "dial tcp 10.0.0.1:401: i/o timeout",
            ],
        ),
        (
            "trigger-connection-closed",
            &["kafka: client has run out of available brokers to talk to: EOF"],
        ),
        (
            "trigger-credentials-refused",
            &[
                "prometheus query api returned error. status: 401",
                r#"Exception (403) Reason: "username or password not allowed""#,
                "WRONGPASS invalid username-password pair or user is disabled.",
                r#"FATAL: password authentication failed for user "app" (SQLSTATE 28P01)"#,
                "https response error StatusCode: 400, RequestID: 1, api error AccessDeniedException: no",
            ],
        ),
        (
            "trigger-identity-failed",
            &[
                "get identity: get credentials: failed to refresh cached credentials, no EC2 IMDS role found, context deadline exceeded",
            ],
        ),
        (
            "trigger-certificate-expired",
            &[
                "tls: failed to verify certificate: x509: certificate has expired or is not yet valid",
                "remote error: tls: expired certificate",
            ],
        ),
        (
            "trigger-certificate-untrusted",
            &["tls: failed to verify certificate: x509: certificate signed by unknown authority"],
        ),
        (
            "trigger-tls-mismatch",
            &["tls: first record does not look like a TLS handshake"],
        ),
        (
            "trigger-empty-result",
            &[
                "prometheus metrics 'prometheus' target may be lost, the result is empty",
                "sql: no rows in result set",
            ],
        ),
        (
            "trigger-several-results",
            &["prometheus query up returned multiple elements"],
        ),
        (
            "trigger-rate-limited",
            &[
                "the GitHub REST API returned error. url: https://a.b status: 429",
                "GitHub API rate limit exceeded, status: 403",
            ],
        ),
        (
            "trigger-source-not-found",
            &[r#"Exception (404) Reason: "NOT_FOUND - no queue 'jobs' in vhost '/'""#],
        ),
        (
            "trigger-query-rejected",
            &["prometheus query api returned error. status: 400"],
        ),
        (
            "trigger-server-error",
            &["prometheus query api returned error. status: 503"],
        ),
        (
            "trigger-wrong-endpoint",
            &["invalid character '<' looking for beginning of value"],
        ),
        (
            "operator-forbidden",
            &[
                r#"pods is forbidden: User "system:serviceaccount:keda:keda-operator" cannot list resource "pods""#,
            ],
        ),
        ("trigger-failed", &["the moon is in the wrong phase 401"]),
    ] {
        for error in errors {
            failing()
                .with_events([failed(10, error)])
                .gives(&[rule], &[])
                .says("trigger");
        }
    }
}

#[test]
fn the_cause_names_the_trigger_and_the_host_and_no_password() {
    let error = format!("dialing amqp://app:hunter2@broker.queues:5672: {DNS}");
    let diagnosis = (failing()
        .with_events([failed(12, &error)])
        .gives(&["trigger-dns-failed"], &[]))
    .says(r#"broken: trigger 0 (rabbitmq) cannot reach "broker.queues": the DNS lookup fails"#)
    .says("Event KEDAScalerFailed, 12s ago");
    assert!(
        !serde_json::to_string(&diagnosis)
            .unwrap()
            .contains("hunter2")
    );
}

#[test]
fn the_newest_real_error_counts() {
    let events = [
        failed(5, "redis: client is closed"),
        failed(10, DNS),
        failed(900, "status: 401"),
    ];
    failing()
        .with_events(events)
        .gives(&["trigger-dns-failed"], &[]);
    failing()
        .gives(&["trigger-failed"], &[])
        .says("no Event that you can read says why");
}

#[test]
fn a_failed_check_is_newer_than_any_event() {
    let check = |error: &str| {
        let ready = format!(
            "Ready=False ScaledObjectCheckFailed failed to ensure HPA is correctly created for ScaledObject: {error}"
        );
        with_conditions(&[&ready]).with_events([failed(5, "status: 401")])
    };
    check(DNS).gives(&["trigger-dns-failed"], &[]);
    check("something new")
        .gives(&["keda-not-ready"], &[])
        .says("something new");
    check(r#"horizontalpodautoscalers.autoscaling "keda-hpa-worker" is forbidden: exceeded quota"#)
        .gives(&["hpa-refused"], &[]);
}

#[test]
fn a_failure_that_is_over_is_a_note() {
    for age in [5, 3000] {
        healthy()
            .with_events([failed(age, DNS)])
            .gives(&[], &["trigger-recovered"]);
    }
}

#[test]
fn a_failure_shows_through_a_stale_ready() {
    let idle = || with_conditions(&["Ready=True", "Active=False"]).at_zero();
    idle()
        .with_events([failed(20, DNS)])
        .gives(&["trigger-dns-failed"], &[]);
    idle()
        .with_events([failed(900, DNS)])
        .gives(&[], &["trigger-recovered"]);

    let mut asked = idle();
    let error = format!("error when getting metric values error getting scalers {DNS}");
    asked.metrics.insert("s0-rabbitmq".into(), Err(error));
    asked.gives(&["trigger-dns-failed"], &[]);
}

#[test]
fn an_old_error_is_not_blamed_for_a_dead_metrics_server() {
    let hpa = "ScalingActive=False FailedGetExternalMetric the server is currently unable to handle the request";
    (healthy()
        .running(3, "1", &[hpa], json!({}))
        .with_events([failed(900, DNS)]))
    .gives(&["hpa-metrics-unavailable"], &["trigger-recovered"]);
}

#[test]
fn a_fallback_follows_its_cause_and_has_no_value() {
    let state = scene(json!({
        "spec": {"triggers": [trigger("rabbitmq"), trigger("redis")], "fallback": {"replicas": 3}},
        "status": {
            "conditions": conditions(&["Ready=True", "Active=True", "Fallback=True FallbackExists"]),
            "health": {"s0-rabbitmq": {"status": "Failing", "numberOfFailures": 7}, "s1-redis": {"status": "Happy"}},
        },
    }));
    (state
        .with_events([failed(600, DNS)])
        .gives(&["trigger-dns-failed", "fallback-active"], &[]))
    .says("trigger 0 (rabbitmq) cannot reach")
    .says("7 times in a row")
    .says("the fallback asks for 3 replicas")
    .says("trigger 0 (rabbitmq): fails; no value");
}

#[test]
fn a_trigger_is_named_only_if_the_others_are_cleared() {
    let partly = || {
        let status = json!({"conditions": conditions(&["Ready=Unknown PartialTriggerError"])});
        let spec = json!({"triggers": [trigger("rabbitmq"), trigger("redis")]});
        scene(json!({"spec": spec, "status": status})).with_events([failed(5, DNS)])
    };
    partly()
        .gives(&["trigger-dns-failed"], &[])
        .says("broken: trigger 1 (redis)");
    partly()
        .at_zero()
        .gives(&["trigger-dns-failed"], &[])
        .says("broken: a trigger");
}

#[test]
fn the_users_own_names_do_not_decide_the_cause() {
    for name in [
        "jobs",
        "throttled-jobs",
        "forbidden",
        "not_found",
        "assumerole",
        "status=429",
    ] {
        for (rule, error) in [
            (
                "trigger-connection-refused",
                r#"Get "http://stats.shop.svc/api/NAME": dial tcp 10.0.0.7:80: connect: connection refused"#,
            ),
            (
                "trigger-unreachable",
                r#"Get "http://NAME.svc/api": context deadline exceeded"#,
            ),
            (
                "trigger-server-error",
                "error requesting metrics endpoint: /api/NAME: api returned 500",
            ),
            (
                "trigger-source-not-found",
                r#"Exception (404) Reason: "NOT_FOUND - no queue 'NAME' in vhost '/'""#,
            ),
            (
                "trigger-several-results",
                "prometheus query rate(NAME[1m]) returned multiple elements",
            ),
            ("trigger-failed", r#"column "NAME" is of the wrong type"#),
        ] {
            failing()
                .with_events([failed(10, &error.replace("NAME", name))])
                .gives(&[rule], &[]);
        }
    }
    let kafka = failed(
        10,
        "client has run out of available brokers to talk to: EOF",
    );
    let diagnosis = failing()
        .with_events([kafka])
        .gives(&["trigger-connection-closed"], &[]);
    assert!(
        !diagnosis
            .says("`tls` and `sasl`")
            .to_string()
            .contains("timeout")
    );
}
