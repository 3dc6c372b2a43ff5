//! What is filled in later is unknown in a file, and wrong once it is stored.

use super::*;
use crate::engine::testing::{TRIGGER, authentication, findings_in_file};

#[test]
fn a_placeholder_is_unknown_in_a_file_only() {
    let from_secret =
        authentication("secretTargetRef: [{parameter: host, name: broker, key: url}]")
            + &rabbitmq("", "authenticationRef: {name: auth}", "");
    let counts = |counts| {
        deployment("containers: [{name: a}]")
            + &scaled_object(&format!("{counts}, triggers: [{{{TRIGGER}}}]"))
    };
    for yaml in [
        rabbitmq("", "", "host: '${HOST}'"),
        rabbitmq(
            "",
            "",
            &format!("host: {BROKER_URL}, activationValue: $LEAST"),
        ),
        rabbitmq("", "", "hostFromEnv: '${NAME}'"),
        rabbitmq("", "authenticationRef: {name: '${AUTH}'}", ""),
        rabbitmq(
            "env: [{name: URL, value: 'vault:kv/mq#url'}]",
            "",
            "hostFromEnv: URL",
        ),
        rabbitmq(
            "envFrom: [{secretRef: {name: '${APP}-env'}}]",
            "",
            "hostFromEnv: URL",
        ),
        secret("name: broker", "url: '<path:kv/mq#url>'") + &from_secret,
        secret("name: broker", "url: 'ref+vault://kv/mq'") + &from_secret,
    ] {
        let in_file = findings_in_file(&yaml);
        assert!(
            !in_file.iter().any(|finding| finding.is_error()),
            "{yaml}{in_file:#?}"
        );
        assert!(
            findings(&yaml, None)
                .iter()
                .any(|finding| finding.is_error()),
            "{yaml}"
        );
    }

    let in_file = |yaml: &str| {
        Vec::from_iter(
            findings_in_file(yaml)
                .into_iter()
                .filter(|it| !it.rule.is_about_installation())
                .map(|it| it.rule.id),
        )
    };
    assert_eq!(
        in_file(&counts("idleReplicaCount: 0, minReplicaCount: '${MIN}'")),
        ["unchecked"]
    );
    assert_eq!(
        in_file(&counts(
            "pollingInterval: '${EVERY}', minReplicaCount: 0, maxReplicaCount: 0"
        )),
        ["invalid-replica-counts", "unchecked"]
    );
}

#[test]
fn a_wrong_key_is_wrong_whatever_fills_it() {
    for (metadata, rule) in [
        ("hots: '${HOST}'", "missing-parameter"),
        (
            "host: '${HOST}', metricName: '${APP}'",
            "deprecated-metric-name",
        ),
        ("host: '${HOST}', vhost: '${APP}'", "unknown-parameter"),
    ] {
        let findings = findings_in_file(&rabbitmq("", "", metadata));
        assert!(
            findings.iter().any(|finding| finding.rule.id == rule),
            "{findings:#?}"
        );
    }
}
