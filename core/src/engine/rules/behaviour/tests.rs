//! Each rule, beside the valid objects that resemble its fault.

use crate::engine::testing::{
    TRIGGER, deployment, document, findings_in_file, scaled_job, scaled_object,
};

/// Checks whether each manifest has a finding of the rule.
fn check(rule: &str, cases: impl IntoIterator<Item = (String, bool)>) {
    for (yaml, expected) in cases {
        let findings = findings_in_file(&yaml);
        assert_eq!(
            findings.iter().any(|it| it.rule.id == rule),
            expected,
            "{yaml}{findings:#?}"
        );
    }
}

fn with(spec: &str) -> String {
    scaled_object(&format!("{spec}, triggers: [{{{TRIGGER}}}]"))
}

fn cron(spec: &str, start: &str, end: &str) -> String {
    let metadata = format!("timezone: UTC, start: '{start}', end: '{end}', desiredReplicas: '4'");
    scaled_object(&format!(
        "triggers: [{{type: cron, name: c, metadata: {{{metadata}}}}}], {spec}"
    ))
}

fn prometheus(fields: &str, address: &str, query: &str, threshold: &str) -> String {
    let metadata =
        format!("serverAddress: '{address}', query: '{query}', threshold: '{threshold}'");
    scaled_object(&format!(
        "triggers: [{{type: prometheus, metadata: {{{metadata}}}, {fields}}}]"
    ))
}

const SERVER: &str = "http://prometheus.monitoring:9090";

#[test]
fn counts() {
    check(
        "idle-count-above-zero",
        [
            ("idleReplicaCount: 2, minReplicaCount: 3", true),
            ("idleReplicaCount: 0, minReplicaCount: 3", false),
        ]
        .map(|(spec, found)| (with(spec), found)),
    );
    let disabled = "advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {selectPolicy: Disabled}}}}";
    check(
        "scale-down-disabled",
        [
            ("minReplicaCount: 1", true),
            ("minReplicaCount: 0", false),
            ("minReplicaCount: 1, idleReplicaCount: 0", false),
            ("minReplicaCount: 2, maxReplicaCount: 2", false),
        ]
        .map(|(counts, found)| (with(&format!("{counts}, {disabled}")), found)),
    );
    check(
        "fallback-above-maximum",
        [
            ("replicas: 101", true),
            ("replicas: 100", false),
            ("replicas: 101, behavior: currentReplicasIfLower", false),
        ]
        .map(|(fallback, found)| (with(&format!("fallback: {{{fallback}}}")), found)),
    );
}

#[test]
fn cron_counts() {
    check(
        "cron-replicas-out-of-bounds",
        [
            ("minReplicaCount: 5", true),
            ("maxReplicaCount: 3", true),
            ("minReplicaCount: 4, maxReplicaCount: 4", false),
            ("minReplicaCount: 5, idleReplicaCount: 0", false),
            (
                "maxReplicaCount: 3, advanced: {scalingModifiers: {formula: c, target: '2'}}",
                false,
            ),
        ]
        .map(|(spec, found)| (cron(spec, "0 8 * * *", "0 18 * * *"), found)),
    );
}

#[test]
fn cron_windows() {
    check(
        "cron-window-stays-open",
        [
            ("0 8 * * 1-5", "0 18 * * *", true),
            ("0 8 1 * *", "0 18 * * *", true),
            ("0 22 * * 1-5", "0 6 * * *", true),
            ("0 8 * 12 *", "0 18 * * *", true),
            ("0 8 * * 1-5", "0 18 * * MON-FRI", false),
            ("0 22 * * 1-5", "0 6 * * 2-6", false),
            ("0 18 * * 1-5", "0 8 * * 1-5", false),
            ("0 8 * * 1", "0 18 * * 5", false),
            ("0 0 25 * *", "0 0 2 * *", false),
            ("0 22 * * *", "0 6 * * *", false),
            ("0 * * * *", "30 * * * *", false),
            ("0 8 * * *", "0 18 * * 1-5", false),
        ]
        .map(|(start, end, found)| (cron("", start, end), found)),
    );
}

#[test]
fn loopback_addresses() {
    check(
        "loopback-address",
        [
            ("http://127.0.0.1:9090", true),
            ("http://user:pw@LOCALHOST/", true),
            ("http://[::1]:9090", true),
            ("http://localhost.example.com", false),
            ("http://proxy.monitoring/localhost?to=127.0.0.1", false),
        ]
        .map(|(address, found)| (prometheus("", address, "up", "1"), found)),
    );

    let from_env = deployment(
        "containers: [{name: a, env: [{name: URL, value: 'amqp://u:p@localhost'}]}]",
    ) + &scaled_object(
        "triggers: [{type: rabbitmq, metadata: {hostFromEnv: URL, queueName: q, mode: QueueLength, value: '1'}}]",
    );
    let proxied = document(
        "apps/v1",
        "Deployment",
        "name: keda-operator",
        "spec: {template: {spec: {containers: [{name: a}, {name: proxy}]}}}",
    );
    check(
        "loopback-address",
        [(from_env.clone(), true), (proxied + &from_env, false)],
    );
}

#[test]
fn queries() {
    check(
        "invalid-query",
        [
            (r#"sum(rate(a{b="c"[2m]}))"#, true),
            ("sum(rate(a))", true),
            (r#"a{b="c}"#, true),
            ("a[5m]", true),
            ("sum by (pod) (a)", true),
            (r#"sum by (pod) (a{pod="web-0"})"#, false),
            ("max(sum by (pod) (a))", false),
            (
                r##"sum(rate(a{b=~"\\d{2}\"#x"}[2m] offset 1h)) or vector(0) # why"##,
                false,
            ),
            (r#"label_replace(a, "b", "$1", "c", "(.*)")"#, false),
            ("sum(rate(a[${WINDOW}]))", false),
        ]
        .map(|(query, found)| (prometheus("", SERVER, query, "5"), found)),
    );
    check(
        "invalid-query",
        [(
            prometheus(
                "",
                "http://vmselect.vm:8481/select/0/prometheus",
                "sum(rate(a))",
                "5",
            ),
            false,
        )],
    );
    for deep in [
        "(".repeat(2000) + "a" + &")".repeat(2000),
        "a+".repeat(2000) + "a",
        "-".repeat(4000) + "a",
    ] {
        check(
            "invalid-query",
            [(prometheus("", SERVER, &deep, "5"), false)],
        );
    }
}

#[test]
fn ratios() {
    check(
        "ratio-as-average-value",
        [
            ("", "sum(busy) / sum(slots)", "0.7", true),
            ("", "100 * sum(busy) / sum(slots)", "70", true),
            (
                "",
                "(sum(busy) / sum(slots)) * 100 or vector(0)",
                "70",
                true,
            ),
            (
                "",
                "histogram_quantile(0.9, sum by (le) (rate(a[1m])))",
                "2",
                true,
            ),
            (
                "",
                "sum(rate(a_seconds_sum[1m])) / sum(rate(a_seconds_count[1m]))",
                "2",
                true,
            ),
            ("metricType: Value", "sum(busy) / sum(slots)", "0.7", false),
            ("", "sum(waiting) / 60", "0.5", false),
            ("", "sum(waiting) / avg(per_replica)", "1", false),
            ("", "sum(busy / slots)", "0.7", false),
        ]
        .map(|(fields, query, threshold, found)| {
            (prometheus(fields, SERVER, query, threshold), found)
        }),
    );
}

#[test]
fn a_target_of_zero_is_an_error_only_where_it_reaches_an_hpa() {
    let trigger = format!(
        "triggers: [{{type: prometheus, name: p, metadata: {{serverAddress: '{SERVER}', query: up, threshold: '0'}}}}]"
    );
    let errors = |yaml: String| {
        Vec::from_iter(
            findings_in_file(&yaml)
                .iter()
                .filter(|it| it.rule.id == "unusable-target")
                .map(|it| it.is_error()),
        )
    };
    assert_eq!(errors(scaled_object(&trigger)), [true]);
    assert_eq!(errors(scaled_job("name: a", &trigger)), [false]);
    assert!(
        errors(scaled_object(&format!(
            "{trigger}, advanced: {{scalingModifiers: {{formula: p, target: '2'}}}}"
        )))
        .is_empty()
    );
}

#[test]
fn an_address_without_a_scheme_is_an_error_unless_it_is_a_single_word() {
    for (address, expected) in [
        ("prometheus:9090", Some(true)),
        ("metrics.example.com", Some(true)),
        ("CHANGEME", Some(false)),
        (SERVER, None),
    ] {
        let findings = findings_in_file(&prometheus("", address, "up", "1"));
        let finding = findings.iter().find(|it| it.rule.id == "unusable-address");
        assert_eq!(finding.map(|it| it.is_error()), expected, "{address}");
    }
}

#[test]
fn job_templates() {
    let job = |job: &str, pod: &str, container: &str| {
        let spec = format!(
            "spec: {{triggers: [{{{TRIGGER}}}], jobTargetRef: {{template: {{spec: {{containers: [{{name: a, image: a, {container}}}], {pod}}}}}, {job}}}}}"
        );
        document("keda.sh/v1alpha1", "ScaledJob", "name: report", &spec)
    };
    check("invalid-job-template", [
        ("", "", "", false),
        ("", "restartPolicy: Always", "", true),
        ("backoffLimit: -1", "", "", true),
        ("podFailurePolicy: {rules: []}", "", "", true),
        ("podFailurePolicy: {rules: []}", "restartPolicy: Never", "", false),
        ("", "initContainers: [{name: a, image: a}]", "", true),
        ("", "initContainers: [{name: Set_Up, image: a}]", "", true),
("", "initContainers: [{name: b}]", "", true),
        ("", "initContainers: [{name: proxy, image: a, restartPolicy: Always}]", "", false),
        ("", "volumes: [{name: v}]", "volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]", false),
        ("", "volumes: [{name: v}]", "volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /a}]", true),
        ("", "", "resources: {requests: {memory: 1Gi}, limits: {memory: 1G}}", true),
        ("", "", "resources: {requests: {memory: 1024Mi, cpu: 300m}, limits: {memory: 1Gi, cpu: 0.3}}", false),
        ("", "", "env: [{name: A, value: '', valueFrom: {fieldRef: {}}}]", false),
    ].map(|(spec, pod, container, found)| (job(spec, pod, container), found)));
}

fn workload(name: &str, metadata: &str, spec: &str) -> String {
    document(
        "apps/v1",
        "Deployment",
        &format!("name: {name}, {metadata}"),
        &format!("spec: {{{spec}}}"),
    )
}

#[test]
fn selectors() {
    let selecting = |name, labels| {
        workload(
            name,
            "",
            &format!("selector: {{matchLabels: {{{labels}}}}}"),
        )
    };
    let hpa = document(
        "autoscaling/v2",
        "HorizontalPodAutoscaler",
        "name: web",
        "spec: {scaleTargetRef: {kind: Deployment, name: web}}",
    );
    check(
        "overlapping-selectors",
        [
            ("app: shop, role: worker", &*hpa, true),
            ("app: shop", &hpa, true),
            ("app: shop", "", false),
            ("app: shop, role: web", &hpa, false),
        ]
        .map(|(labels, autoscaler, found)| {
            (
                selecting("worker", "app: shop, role: worker")
                    + &selecting("web", labels)
                    + autoscaler
                    + &with("minReplicaCount: 0"),
                found,
            )
        }),
    );
}

#[test]
fn other_owners_of_the_count() {
    let owner = |controller| {
        format!("ownerReferences: [{{kind: Broker, name: b, controller: {controller}}}]")
    };
    let managed = |operation| {
        format!(
            "uid: u, managedFields: [{{manager: flux, operation: {operation}, fieldsV1: {{'f:spec': {{'f:replicas': {{}}}}}}}}]"
        )
    };
    check(
        "replicas-set-elsewhere",
        [
            (String::new(), "replicas: 1", true),
            (String::new(), "", false),
            (owner(true), "", true),
            (owner(false), "", false),
            (managed("Apply"), "replicas: 1", true),
            (managed("Update"), "replicas: 1", false),
        ]
        .map(|(metadata, spec, found)| {
            (
                workload("worker", &metadata, spec) + &with("minReplicaCount: 0"),
                found,
            )
        }),
    );
    let generated = with("minReplicaCount: 0").replacen(
        "name: worker",
        &format!("name: worker, {}", owner(true)),
        1,
    );
    check(
        "replicas-set-elsewhere",
        [(workload("worker", &owner(true), "") + &generated, false)],
    );
}

#[test]
fn a_query_is_judged_by_its_tokens_and_not_its_text() {
    for (query, address, is_invalid) in [
        ("up offset NaN", "a.b", true),
        ("rate(up[1e30])", "a.b", true),
        ("up[5m:1e99]", "a.b", true),
        ("up offset -Inf", "a.b", true),
        ("sum(rate(up[300] offset 60)) * 1e30", "a.b", false),
        (r#"sum by (pod) (jobs{exported_pod="a"})"#, "a.b", true),
        (r#"sum by (pod) (jobs{pod = "a"})"#, "a.b", false),
        ("sum(rate(x[2m])", "prometheus.victoria-street.svc", true),
        ("sum(rate(x[2m])", "victoria-metrics.b", false),
    ] {
        let trigger = format!(
            "{{type: prometheus, metadata: {{serverAddress: 'http://{address}', threshold: '1', query: '{query}'}}}}"
        );
        let found = crate::engine::testing::paths(
            &super::query::INVALID,
            &scaled_object(&format!("triggers: [{trigger}]")),
        );
        assert_eq!(found.len(), usize::from(is_invalid), "{query}");
    }
}

#[test]
fn what_a_query_measures() {
    let cases = |rule, rows: &[(&str, &str, bool)]| {
        check(
            rule,
            rows.iter()
                .map(|(fields, query, found)| (prometheus(fields, SERVER, query, "5"), *found)),
        );
    };
    cases(
        "ratio-as-average-value",
        &[
            ("", "max(orders_oldest_age_seconds)", true),
            ("", "avg_over_time((sum(a_sum) / sum(a_count))[5m:])", true),
            ("", "avg(rate(container_cpu_usage_seconds_total[2m]))", true),
            ("", "avg(sum by (pod) (container_memory_rss))", true),
            (
                "",
                "sum(rate(container_cpu_usage_seconds_total[2m]))",
                false,
            ),
            ("", "sum(rate(request_duration_seconds_count[2m]))", false),
            ("", r#"avg(message_backlog{kind="latency"})"#, false),
        ],
    );
    cases(
        "total-as-value",
        &[
            (
                "metricType: Value",
                "sum(increase(a_total[1m])) / 60 or vector(0)",
                true,
            ),
            (
                "metricType: Value",
                "sum(rate(a_total[1m])) / count(up)",
                false,
            ),
            ("metricType: Value", "avg(rate(a_total[1m]))", false),
            ("", "sum(rate(a_total[1m]))", false),
        ],
    );
    cases(
        "never-scales-in",
        &[
            ("", "sum(a_total) + sum(b_total)", true),
            ("", "sum(published_total) - sum(acknowledged_total)", false),
            ("", "sum(jobs_pending_total)", false),
            ("", r#"sum(a{name="b_total"})"#, false),
        ],
    );
    cases(
        "never-wakes",
        &[
            (
                "",
                r#"sum(rate(a_total{pod=~"worker-.*"}[1m])) or vector(0)"#,
                true,
            ),
            ("", r#"sum(a{pod!~"worker-.*"})"#, false),
            ("", r#"sum(a{pod=~"worker-gateway-.*"})"#, false),
            ("", r#"sum(a{pod=~"worker-.*"}) or sum(b)"#, false),
        ],
    );
}

#[test]
fn formulas() {
    let with = |spec: &str, formula: &str| {
        let window = "timezone: UTC, start: 0 8 * * *, end: 0 18 * * *, desiredReplicas: '8'";
        scaled_object(&format!(
            "advanced: {{scalingModifiers: {{formula: '{formula}', target: '10'}}}}, \
            triggers: [{{{TRIGGER}, name: a}}, {{type: cron, name: c, metadata: {{{window}}}}}], {spec}"
        ))
    };
    let nil = "fallback: {replicas: 2, behavior: scalingModifiers}";
    for (rule, spec, formula, found) in [
        (
            "never-scales-out",
            "minReplicaCount: 3",
            "min(a, 22) + c",
            true,
        ),
        (
            "never-scales-out",
            "minReplicaCount: 3",
            "min(a, 23) + c",
            false,
        ),
        ("never-scales-out", "", "a > c ? 1 : 0", false),
        ("never-wakes", "", "-a * c", true),
        ("never-wakes", "minReplicaCount: 1", "-a * c", false),
        ("never-scales-in", "", "max(a, c, 1)", true),
        (
            "never-scales-in",
            "minReplicaCount: 1",
            "max(a, c, 1)",
            false,
        ),
        (
            "never-scales-in",
            "minReplicaCount: 1",
            "a + c + 1000",
            true,
        ),
        ("trigger-lost-in-formula", "", "a", true),
        ("trigger-lost-in-formula", "", "max(a, c)", true),
        ("trigger-lost-in-formula", "", "max(a, c * 10)", false),
        ("trigger-lost-in-formula", "", "c > 0 ? a : 0", false),
        ("formula-without-value", "", "a / c", true),
        ("formula-without-value", "", "c > 0 ? a / c : 0", false),
        ("formula-without-value", "", "a ?? c", true),
        ("formula-without-value", nil, "a + c", true),
        ("formula-without-value", nil, "(a ?? 5) + c", false),
    ] {
        check(rule, [(with(spec, formula), found)]);
    }
}

#[test]
fn what_a_scaler_counts() {
    let sqs =
        |metadata: &str| format!("triggers: [{{type: aws-sqs-queue, metadata: {{{metadata}}}}}]");
    let job = |strategy: &str, metadata| {
        scaled_job(
            "name: a",
            &format!("scalingStrategy: {{{strategy}}}, {}", sqs(metadata)),
        )
    };
    let ready_only = "scaleOnInFlight: 'false'";
    check(
        "job-strategy-miscounts",
        [
            (job("strategy: accurate", ""), true),
            (job("strategy: eager", ""), true),
            (job("", ready_only), true),
            (job("", ""), false),
            (job("strategy: accurate", ready_only), false),
            (
                job(
                    "strategy: custom, customScalingRunningJobPercentage: '0.5'",
                    "",
                ),
                false,
            ),
            (job("strategy: accurate", "scaleOnInFlight: '${A}'"), false),
        ],
    );
    check(
        "activation-strands-work",
        [
            ("", '1', true),
            ("", '5', false),
            ("minReplicaCount: 1", '1', false),
        ]
        .map(|(spec, value, found)| {
            (
                scaled_object(&format!(
                    "{}, {spec}",
                    sqs(&format!("activationQueueLength: '{value}'"))
                )),
                found,
            )
        }),
    );
    check(
        "total-as-value",
        [("metricType: Value", true), ("", false)].map(|(fields, found)| {
            (
                scaled_object(&format!("triggers: [{{{TRIGGER}, {fields}}}]")),
                found,
            )
        }),
    );
}

#[test]
fn limits_below_a_resource_target() {
    check("never-scales-out", [
        ("limits: {cpu: 500m}", "AverageValue", "600m", true),
        ("limits: {cpu: 500m}", "AverageValue", "400m", false),
        ("limits: {cpu: 1}", "Utilization", "95", true),
        ("limits: {cpu: 2}, requests: {cpu: 1}", "Utilization", "150", false),
        ("requests: {cpu: 1}", "Utilization", "150", false),
    ].map(|(resources, metric_type, value, found)| {
        let trigger = format!("minReplicaCount: 1, triggers: [{{type: cpu, metricType: {metric_type}, metadata: {{value: '{value}'}}}}]");
        (deployment(&format!("containers: [{{name: a, resources: {{{resources}}}}}]")) + &scaled_object(&trigger), found)
    }));
}

#[test]
fn other_objects_around_the_pods() {
    let workload = |metadata: &str, selector: &str, labels: &str| {
        let template =
            format!("metadata: {{labels: {{{labels}}}}}, spec: {{containers: [{{name: a}}]}}");
        document(
            "apps/v1",
            "Deployment",
            metadata,
            &format!(
                "spec: {{selector: {{matchLabels: {{{selector}}}}}, template: {{{template}}}}}"
            ),
        )
    };
    let worker = workload("name: worker", "app: shop", "app: shop, tier: back");
    let on = |trigger: &str| scaled_object(&format!("triggers: [{{{trigger}}}]"));
    let (web, far) = (
        workload("name: web", "", "app: web"),
        workload("name: web, namespace: far", "", "app: web"),
    );
    check(
        "pod-selector-miscounts",
        [
            (
                worker.clone() + &on(&TRIGGER.replace("app=web", "tier=back")),
                true,
            ),
            (
                worker.clone() + &on(&TRIGGER.replace("app=web", "'app=shop,tier!=back'")),
                false,
            ),
            (far.clone() + &on(TRIGGER), true),
            (far + &web + &on(TRIGGER), false),
        ],
    );
    let mailer = worker.clone() + &workload("name: mailer", "role: mail", "app: shop, role: mail");
    check(
        "overlapping-selectors",
        [
            (mailer.clone() + &on("type: cpu"), true),
            (mailer + &on(TRIGGER), false),
        ],
    );
    check(
        "never-wakes",
        [("stats", "shop", true), ("worker", "proxy", false)].map(|(name, app, found)| {
            let service = document(
                "v1",
                "Service",
                &format!("name: {name}"),
                &format!("spec: {{selector: {{app: {app}}}}}"),
            );
            (
                service
                    + &worker
                    + &on(&format!(
                        "type: metrics-api, metadata: {{url: 'http://{name}.default:80/a'}}"
                    )),
                found,
            )
        }),
    );
    check(
        "replicas-set-elsewhere",
        [("", true), ("downscaler/exclude: 'true'", false)].map(|(more, found)| {
            (
                workload(
                    &format!("name: worker, annotations: {{downscaler/uptime: Mon-Fri, {more}}}"),
                    "",
                    "",
                ) + &on(TRIGGER),
                found,
            )
        }),
    );
    check(
        "ignored-identity",
        [("aws", true), ("azure-workload", false), ("none", false)].map(|(provider, found)| {
            let authentication = crate::engine::testing::authentication(&format!(
                "podIdentity: {{provider: {provider}}}"
            ));
            (
                authentication + &on("type: rabbitmq, authenticationRef: {name: auth}"),
                found,
            )
        }),
    );
}

#[test]
fn a_query_with_too_many_operators_is_unchecked() {
    use super::promql::MOST_OPERATORS;
    for link in ["a+", "a^", "a or ", "-"] {
        for (count, is_checked) in [(MOST_OPERATORS, true), (MOST_OPERATORS + 1, false)] {
            let object = prometheus("", SERVER, &format!("{}rate(a)", link.repeat(count)), "5");
            let found = crate::engine::testing::paths(&super::query::INVALID, &object);
            assert_eq!(!found.is_empty(), is_checked, "{count} of {link}");
            let found = crate::engine::testing::paths(&crate::engine::rules::UNCHECKED, &object);
            assert_eq!(found.is_empty(), is_checked, "{count} of {link}");
        }
    }
}
