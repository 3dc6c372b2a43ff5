use super::*;
use crate::engine::testing::scaled_job;

fn reading(variable: &str, container: &str) -> String {
    rabbitmq(container, "", &format!("hostFromEnv: {variable}"))
}

#[test]
fn a_variable_resolves_as_in_keda() {
    let literal = format!("{{name: URL, value: {BROKER_URL}}}");
    let missing = Some("Error env-variable-missing");
    for (variable, container, expected) in [
        ("URL", format!("env: [{literal}]"), None),
        (
            "ALIAS",
            format!("env: [{literal}, {{name: ALIAS, value: $(URL)}}]"),
            None,
        ),
        (
            "URL",
            "env: [{name: URL, value: 'amqp://$(HOST)'}]".into(),
            None,
        ),
        ("url", "envFrom: [{secretRef: {name: broker}}]".into(), None),
        (
            "MQ_url",
            "envFrom: [{prefix: MQ_, secretRef: {name: broker}}]".into(),
            None,
        ),
        (
            "url",
            "envFrom: [{prefix: MQ_, secretRef: {name: broker}}]".into(),
            missing,
        ),
        (
            "url",
            "envFrom: [{secretRef: {name: broker}}], env: [{name: url, value: ''}]".into(),
            missing,
        ),
        (
            "URL",
            "env: [{name: URL, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}]".into(),
            missing,
        ),
        (
            "URL",
            format!(
                "env: [{literal}, {{name: URL, valueFrom: {{secretKeyRef: {{name: gone, key: k, optional: true}}}}}}]"
            ),
            None,
        ),
        (
            "URL",
            "env: [{name: URL, valueFrom: {secretKeyRef: {name: broker, key: uri}}}]".into(),
            Some("Error env-key-missing"),
        ),
        (
            "URL",
            "envFrom: [{configMapRef: {name: gone}}]".into(),
            Some("Error env-source-not-found"),
        ),
    ] {
        let yaml = broker_secret("name: broker") + &reading(variable, &container);
        assert_eq!(
            outcome(&yaml),
            Vec::from_iter(expected),
            "{variable} in {container}"
        );
    }
}

#[test]
fn a_prefix_applies_from_2_18() {
    let yaml = |variable| {
        broker_secret("name: broker")
            + &reading(
                variable,
                "envFrom: [{prefix: MQ_, secretRef: {name: broker}}]",
            )
    };
    assert_eq!(
        outcome_on(&yaml("MQ_url"), Some("2.17")),
        ["Error env-variable-missing"]
    );
    assert!(outcome_on(&yaml("url"), Some("2.17")).is_empty());
}

#[test]
fn what_no_trigger_needs_only_warns() {
    let container = "env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: broker, key: token}}}]";
    let yaml = broker_secret("name: broker")
        + &rabbitmq(
            container,
            "",
            &format!("host: {BROKER_URL}, hostFromEnv: GONE"),
        );
    assert_eq!(
        outcome(&yaml),
        ["Warning env-key-missing", "Warning env-variable-missing"]
    );
}

#[test]
fn only_the_chosen_container_matters() {
    let pod = deployment(&format!(
        "containers: [{{name: proxy, envFrom: [{{secretRef: {{name: gone}}}}]}}, {{name: app, env: [{{name: URL, value: {BROKER_URL}}}]}}]"
    ));
    let choosing = |name| {
        let spec = format!(
            "spec: {{scaleTargetRef: {{name: worker, envSourceContainerName: '{name}'}}, triggers: [{{type: rabbitmq, metadata: {{{QUEUE}, hostFromEnv: URL}}}}]}}"
        );
        outcome(
            &(pod.clone() + &document("keda.sh/v1alpha1", "ScaledObject", "name: worker", &spec)),
        )
    };
    assert!(choosing("app").is_empty());
    assert_eq!(choosing(""), ["Error env-source-not-found"]);
    assert_eq!(choosing("gone"), ["Error env-container-not-found"]);
}

#[test]
fn a_job_is_proof_of_its_own_env_unless_it_has_env_from() {
    let triggers =
        format!("triggers: [{{type: rabbitmq, metadata: {{{QUEUE}, hostFromEnv: URL}}}}]");
    let evidence = |container| {
        findings(
            &(secret("name: broker", "") + &scaled_job(container, &triggers)),
            None,
        )
        .remove(0)
        .depends_on
    };
    assert_eq!(evidence("name: job"), None);
    assert_eq!(
        evidence("name: job, envFrom: [{secretRef: {name: broker}}]")
            .unwrap()
            .name,
        "broker"
    );
}

#[test]
fn the_help_names_the_container_that_has_the_variable() {
    let yaml = deployment(&format!(
        "containers: [{{name: proxy}}, {{name: app, env: [{{name: URL, value: {BROKER_URL}}}]}}]"
    )) + &scaled_object(&format!(
        "triggers: [{{type: rabbitmq, metadata: {{{QUEUE}, hostFromEnv: URL}}}}]"
    ));
    let error = first_error(&yaml);
    assert!(
        error.contains(r#"container "app" has it: set `envSourceContainerName`"#),
        "{error}"
    );
}

#[test]
fn a_field_of_the_spec_in_metadata_is_to_be_moved() {
    let yaml = rabbitmq("", "", &format!("host: {BROKER_URL}, maxReplicaCount: '5'"));
    assert_eq!(
        findings(&yaml, None)[0].help,
        "move it to the object's `spec`"
    );
}

#[test]
fn a_key_that_no_trigger_needs_warns_once_and_not_at_all_if_optional() {
    let trigger = format!(
        "{{type: rabbitmq, metadata: {{{QUEUE}, host: {BROKER_URL}, usernameFromEnv: USER, passwordFromEnv: USER}}}}"
    );
    for (optional, expected) in [(true, None), (false, Some("Warning env-key-missing"))] {
        let env = format!(
            "{{name: USER, valueFrom: {{secretKeyRef: {{name: login, key: user, optional: {optional}}}}}}}"
        );
        let yaml = secret("name: login", "other: x")
            + &deployment(&format!("containers: [{{name: app, env: [{env}]}}]"))
            + &scaled_object(&format!("triggers: [{trigger}, {trigger}]"));
        assert_eq!(outcome(&yaml), Vec::from_iter(expected));
    }
}
