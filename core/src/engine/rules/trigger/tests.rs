//! What users read. The catalog's own tests cover which faults each scaler has.

use crate::engine::{
    finding::{Edit, Finding},
    model::FieldPath,
    testing,
};

const PROMETHEUS: &str = "serverAddress: 'http://p.monitoring', query: up";

/// A ScaledObject with these triggers, after `others`.
fn manifest(others: &str, triggers: &str) -> String {
    format!(
        "{others}
---
{{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {{name: worker}},
  spec: {{scaleTargetRef: {{name: worker}}, triggers: [{triggers}]}}}}"
    )
}

/// An authentication `login` that supplies these parameters from a Secret.
fn login(kind: &str, parameters: &[(&str, &str)]) -> String {
    let namespace = if kind == "TriggerAuthentication" {
        "default"
    } else {
        "keda"
    };
    let data: Vec<_> = parameters
        .iter()
        .map(|(name, value)| format!("{name}: '{value}'"))
        .collect();
    let references: Vec<_> = parameters
        .iter()
        .map(|(name, _)| format!("{{parameter: {name}, name: login, key: {name}}}"))
        .collect();
    format!(
        "{{apiVersion: v1, kind: Secret, metadata: {{name: login, namespace: {namespace}}}, stringData: {{{}}}}}
---
{{apiVersion: keda.sh/v1alpha1, kind: {kind}, metadata: {{name: login}}, spec: {{secretTargetRef: [{}]}}}}",
        data.join(", "),
        references.join(", ")
    )
}

fn findings(others: &str, triggers: &str, version: Option<&str>) -> Vec<Finding> {
    let mut findings = testing::findings(&manifest(others, triggers), version);
    findings.retain(|finding| {
        super::RULES
            .iter()
            .any(|(rule, _)| rule.id == finding.rule.id)
    });
    findings
}

fn report(others: &str, triggers: &str, version: Option<&str>) -> String {
    let describe = |f: &Finding| {
        format!(
            "{:?} {} {}\n  {}\n  {}\n",
            f.severity, f.rule.id, f.path, f.message, f.help
        )
    };
    findings(others, triggers, version)
        .iter()
        .map(describe)
        .collect()
}

fn plain(triggers: &str, version: &str) -> String {
    report("", triggers, Some(version))
}

#[test]
fn a_missing_parameter_and_its_cause_are_one_finding() {
    let triggers = format!(
        "{{type: prometheus, metadata: {{{PROMETHEUS}, treshold: '1'}}}},
         {{type: prometheus, metadata: {{{PROMETHEUS}, threshold: ''}}}},
         {{type: azure-servicebus, metadata: {{queueName: q, connection: 'SharedAccessKey=hunter2'}}}},
         {{type: azure-blob, metadata: {{containerName: c, connectionFromEnv: C}}}},
         {{type: kafka, metadata: {{brokerList: 'k:9092', consumerGroup: g}}}},
         {{type: aws-sqs-queue, metadata: {{queueURL: q, awsRegion: r}}}}"
    );
    insta::assert_snapshot!(plain(&triggers, "2.20"));
}

#[test]
fn an_authentication_with_the_wrong_parameters_is_named() {
    let trigger = "{type: rabbitmq, metadata: {queueName: q}, authenticationRef: {name: login}}";
    let reports = [
        [("connection", "amqp://r"), ("tls", "disable")],
        [("hots", "amqp://r"), ("queueName", "q")],
        [("host", "amqp://r"), ("tls", "hunter2")],
    ]
    .map(|parameters| {
        report(
            &login("TriggerAuthentication", &parameters),
            trigger,
            Some("2.20"),
        )
    });
    insta::assert_snapshot!(reports.join("\n"));
}

#[test]
fn invalid_values_are_shown_only_where_harmless() {
    let triggers = format!(
        "{{type: kafka, metadata: {{bootstrapServers: k, consumerGroup: g, lagThreshold: '1e+06', offsetResetPolicy: Latest}}}},
         {{type: cron, metadata: {{timezone: UTC, start: '0 8 * * 1-7', end: '0 9 * * *', desiredReplicas: '1'}}}},
         {{type: prometheus, metricType: Utilization, metadata: {{{PROMETHEUS}, threshold: '1', customHeaders: 'Token: hunter2'}}}}"
    );
    insta::assert_snapshot!(plain(&triggers, "2.20"));
}

#[test]
fn what_keda_ignores_or_exposes_only_warns() {
    let triggers = "
        {type: redis, metadata: {address: 'r:1', listName: l, listLenght: '1', color: red, hostFromENV: H, listNameFromEnv: L, password: hunter2}},
        {type: redis, metadata: {address: 'r:1', listName: l, password: '${PASSWORD}'}},
        {type: rabbitmq, metadata: {host: 'amqp://me:hunter2@r', queueName: q}},
        {type: external, metadata: {scalerAddress: 's:1', anything: x, metricName: m}}";
    insta::assert_snapshot!(plain(triggers, "2.20"));
}

#[test]
fn findings_follow_the_version() {
    let triggers = format!(
        "{{type: sqs}}, {{type: stan}}, {{type: nsq}},
         {{type: prometheus, metadata: {{{PROMETHEUS}, threshold: '1', timeout: '1', metricName: m, cortexOrgID: o}}}}"
    );
    let of_version = |version| {
        let findings = findings("", &triggers, Some(version));
        let lines = findings.iter().filter(|f| f.rule.id != "missing-parameter");
        lines
            .map(|f| {
                format!(
                    "{version} {:?} {}: {} | {}\n",
                    f.severity, f.rule.id, f.message, f.help
                )
            })
            .collect::<String>()
    };
    insta::assert_snapshot!(
        ["2.9", "2.11", "2.17", "2.20", "2.99"]
            .map(of_version)
            .join("\n")
    );
}

#[test]
fn with_an_unreadable_version_only_what_every_release_refuses_is_an_error() {
    let operator = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: keda-operator, namespace: keda, labels: {app: keda-operator}}
spec: {template: {spec: {containers: [{name: keda-operator, image: 'ghcr.io/kedacore/keda:main', command: [/keda]}]}}}";
    let errors = |metadata: &str| -> Vec<_> {
        let findings = findings(
            operator,
            &format!("{{type: prometheus, metadata: {{{PROMETHEUS}, {metadata}}}}}"),
            None,
        );
        findings
            .iter()
            .map(|finding| (finding.is_error(), finding.edits.len()))
            .collect()
    };
    assert_eq!(errors("threshold: x"), [(true, 0)]);
    assert_eq!(errors("threshold: '.5'"), [(false, 0)]);
    assert_eq!(errors("threshold: '1', metricName: m"), [(false, 0)]);
}

#[test]
fn a_shared_authentication_may_serve_other_scalers() {
    let unused = |kind, triggers: &[&str]| {
        let triggers: Vec<_> = triggers
            .iter()
            .map(|it| format!("{{{it}, authenticationRef: {{name: login, kind: {kind}}}}}"))
            .collect();
        let findings = findings(
            &login(kind, &[("address", "r:1"), ("bearerToken", "t")]),
            &triggers.join(","),
            Some("2.20"),
        );
        findings
            .iter()
            .filter(|finding| finding.rule.id == "unused-auth-parameter")
            .count()
    };
    let redis = "type: redis, metadata: {listName: l}";
    assert_eq!(unused("TriggerAuthentication", &[redis, redis]), 1);
    assert_eq!(
        unused("TriggerAuthentication", &[redis, "type: prometheus"]),
        0
    );
    assert_eq!(unused("ClusterTriggerAuthentication", &[redis]), 0);
}

#[test]
fn edits_are_offered_only_where_scaling_stays_the_same() {
    let edits = |trigger, version| -> Vec<_> {
        findings("", trigger, Some(version))
            .into_iter()
            .flat_map(|finding| finding.edits)
            .collect()
    };
    let field = |dotted| FieldPath::of("spec.triggers").index(0).fields(dotted);
    assert_eq!(
        edits(
            "{type: rabbitmq, metadata: {host: 'amqp://r', queueName: q, queueLength: '5'}}",
            "2.20"
        ),
        [
            Edit::Move {
                from: field("metadata.queueLength"),
                to: field("metadata.value")
            },
            Edit::Set {
                path: field("metadata.mode"),
                value: "QueueLength".into()
            },
        ]
    );
    assert_eq!(
        edits(
            "{type: cpu, metadata: {type: Utilization, value: '5'}}",
            "2.17"
        ),
        [Edit::Move {
            from: field("metadata.type"),
            to: field("metricType")
        }]
    );
    assert_eq!(
        edits(
            "{type: cpu, metricType: AverageValue, metadata: {type: Utilization, value: '5'}}",
            "2.17"
        ),
        []
    );
    assert_eq!(
        edits("{type: datadog, metadata: {type: global}}", "2.20"),
        []
    );
}
