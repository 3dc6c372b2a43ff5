use super::*;
use crate::engine::{
    index::Index,
    installation::{Installation, Overrides},
    model::{Key, Kind, Object},
    testing::{TRIGGER, authentication, objects},
    version::Version,
    world::Files,
};

const OPERATOR: &str = "name: keda-operator, namespace: keda";

fn installation(yaml: &str) -> Installation {
    let index: Index = objects(yaml).into_iter().collect();
    Installation::serving(
        &Object::bare(Key::new(Kind::ScaledObject, "default", "worker")),
        &Files {
            index: &index,
            complete: true,
        },
        &Overrides::default(),
    )
}

fn messages(rule: &str, yaml: &str) -> Vec<String> {
    findings(yaml, None)
        .into_iter()
        .filter(|finding| finding.rule.id == rule)
        .map(|finding| finding.message)
        .collect()
}

#[test]
fn the_version_is_the_image_tag_else_the_label() {
    let labelled =
        |version| format!("{OPERATOR}, labels: {{app.kubernetes.io/version: {version}}}");
    for (yaml, expected) in [
        (
            operator(&labelled("2.14.1"), "image: 'keda:2.16.0'"),
            Some(Version::v2(16)),
        ),
        (
            operator(&labelled("2.14.1"), "image: 'keda:main'"),
            Some(Version::v2(14)),
        ),
        (
            operator(
                &labelled("latest"),
                "image: 'mirror.example.com:5000/keda:v2.16.0@sha256:ab'",
            ),
            Some(Version::v2(16)),
        ),
        (
            operator("name: renamed", "image: 'keda:2.17.0', command: [/keda]"),
            Some(Version::v2(17)),
        ),
        (
            operator(OPERATOR, "image: 'mirror.example.com:5000/keda'"),
            None,
        ),
        (
            operator(OPERATOR, "image: 'keda:2.16.0'")
                + &operator("name: keda-operator", "image: 'keda:2.4.0'"),
            Some(Version::v2(16)),
        ),
        (
            operator("name: keda-operator, namespace: a", "image: 'keda:2.16.0'")
                + &operator("name: keda-operator", "image: 'keda:2.4.0'"),
            None,
        ),
        (
            operator("name: unrelated", "image: 'app:2.4.0'"),
            Some(Version::NEWEST),
        ),
    ] {
        let keda = installation(&yaml);
        assert_eq!(
            keda.version_is_certain.then_some(keda.version),
            expected,
            "{yaml}"
        );
    }
}

#[test]
fn of_several_operators_the_one_that_watches_the_namespace_counts() {
    let watching = |home, list| {
        operator(
            &format!("name: keda-operator, namespace: {home}"),
            &format!("env: [{{name: WATCH_NAMESPACE, value: '{list}'}}]"),
        )
    };
    let keda = installation(&(watching("keda", "shop") + &watching("scaling", "billing,default")));
    assert_eq!(
        (keda.namespace.as_str(), keda.namespace_is_certain),
        ("scaling", true)
    );
}

#[test]
fn a_cluster_authentication_reads_where_the_operator_says() {
    let spec = "spec: {secretTargetRef: [{parameter: host, name: broker, key: url}]}";
    let user = document(
        "keda.sh/v1alpha1",
        "ClusterTriggerAuthentication",
        "name: auth",
        spec,
    ) + &rabbitmq(
        "",
        "authenticationRef: {name: auth, kind: ClusterTriggerAuthentication}",
        "",
    );
    let with = |setting, home| {
        let operator = operator(
            OPERATOR,
            &format!(
                "image: 'keda:2.20.0', env: [{{name: KEDA_CLUSTER_OBJECT_NAMESPACE, {setting}}}]"
            ),
        );
        outcome(&(operator + &broker_secret(&format!("name: broker, namespace: {home}")) + &user))
    };
    assert!(with("value: shared", "shared").is_empty());
    assert_eq!(
        with("value: shared", "keda"),
        ["Error auth-source-not-found"]
    );
    assert_eq!(
        with("valueFrom: {configMapKeyRef: {name: a, key: b}}", "shared"),
        ["Note unchecked"]
    );
}

#[test]
fn restricted_access_hides_the_workloads_secrets() {
    let restricted = operator(
        OPERATOR,
        "image: 'keda:2.20.0', env: [{name: KEDA_RESTRICT_SECRET_ACCESS, value: 'True'}]",
    );
    let from_env = rabbitmq(
        "envFrom: [{secretRef: {name: broker}}]",
        "",
        "hostFromEnv: url",
    );
    assert_eq!(
        outcome(&(restricted.clone() + &from_env)),
        ["Warning secret-access-restricted"]
    );
    let unused = rabbitmq(
        "envFrom: [{secretRef: {name: gone}}]",
        "",
        &format!("host: {BROKER_URL}"),
    );
    assert!(outcome(&(restricted + &unused)).is_empty());
}

#[test]
fn an_unreadable_version_turns_a_deprecation_into_a_warning() {
    let user = rabbitmq("", "", &format!("host: {BROKER_URL}, metricName: jobs"));
    let has_error = |image| {
        findings(&(operator(OPERATOR, image) + &user), None)
            .iter()
            .any(|finding| finding.is_error())
    };
    assert_eq!(
        (
            has_error("image: 'keda:2.20.0'"),
            has_error("image: 'keda:main'")
        ),
        (true, false)
    );
}

#[test]
fn an_error_that_an_upgrade_would_fix_depends_on_the_operator() {
    let newer = "{type: nsq, metadata: {nsqLookupdHTTPAddresses: 'a.b:1', topic: t, channel: c}}";
    let yaml = operator(OPERATOR, "image: 'keda:2.14.0'")
        + &scaled_object(&format!("minReplicaCount: 101, triggers: [{newer}]"));
    let errors = findings(&yaml, None)
        .into_iter()
        .filter(|finding| finding.is_error());
    let evidence: Vec<_> = errors
        .map(|error| (error.rule.id, error.depends_on.map(|key| key.name)))
        .collect();
    assert_eq!(
        evidence,
        [
            ("scaler-too-new", Some("keda-operator".into())),
            ("invalid-replica-counts", None)
        ]
    );
}

#[test]
fn the_metrics_api_must_be_there_and_available() {
    let around = operator(OPERATOR, "") + &scaled_object(&format!("triggers: [{{{TRIGGER}}}]"));
    let api = |status| {
        let body = format!(
            "spec: {{service: {{name: keda-metrics-apiserver}}}}, status: {{conditions: [{{type: Available, status: '{status}', reason: MissingEndpoints}}]}}"
        );
        document(
            "apiregistration.k8s.io/v1",
            "APIService",
            "name: v1beta1.external.metrics.k8s.io",
            &body,
        )
    };
    assert!(messages("metrics-api-unavailable", &around)[0].contains("does not exist"));
    assert!(
        messages("metrics-api-unavailable", &(api("False") + &around))[0]
            .contains("MissingEndpoints")
    );
    assert!(messages("metrics-api-unavailable", &(api("True") + &around)).is_empty());
}

#[test]
fn a_labelled_operator_still_needs_the_injected_variables() {
    let spec = "spec: {template: {metadata: {labels: {azure.workload.identity/use: 'true'}}, spec: {containers: [{name: operator}]}}}";
    let around = document("apps/v1", "Deployment", OPERATOR, spec)
        + &authentication("podIdentity: {provider: azure-workload}");
    let pod = |variable| {
        document(
            "v1",
            "Pod",
            OPERATOR,
            &format!("spec: {{containers: [{{env: [{{name: {variable}}}]}}]}}"),
        )
    };
    assert!(
        messages("operator-lacks-azure-identity", &(pod("OTHER") + &around))[0].contains("AZURE_*")
    );
    assert!(
        messages(
            "operator-lacks-azure-identity",
            &(pod("AZURE_FEDERATED_TOKEN_FILE") + &around)
        )
        .is_empty()
    );
}

#[test]
fn a_jobs_triggers_may_share_a_name_until_keda_checks_them() {
    let trigger = format!("{{name: a, {}}}", crate::engine::testing::TRIGGER);
    let job = crate::engine::testing::scaled_job(
        "name: a",
        &format!("rollout: {{strategy: gradual}}, triggers: [{trigger}, {trigger}]"),
    );
    assert_eq!(
        outcome_on(&job, Some("2.13")),
        ["Warning duplicate-trigger-name"]
    );
    assert_eq!(
        outcome_on(&job, Some("2.14")),
        ["Error duplicate-trigger-name"]
    );
}
