use std::sync::Arc;

use super::*;
use crate::engine::{
    finding::Finding,
    model::{Key, Object, Relation, TargetRef, Text},
    testing::judge,
    testing::{TRIGGER, authentication, objects},
    world::{Files, Lookup, Related, UnknownReason, World},
};

const HOST_FROM_SECRET: &str = "secretTargetRef: [{parameter: host, name: broker, key: url}]";

fn using(spec: &str) -> String {
    authentication(spec) + &rabbitmq("", "authenticationRef: {name: auth}", "")
}

#[test]
fn a_missing_link_is_one_finding_without_its_symptoms() {
    assert_eq!(
        outcome(&rabbitmq("", "authenticationRef: {name: auth}", "")),
        ["Error auth-not-found"]
    );
    assert_eq!(
        outcome(&using(HOST_FROM_SECRET)),
        ["Error auth-source-not-found"]
    );
    assert_eq!(
        outcome(&(secret("name: broker", "uri: x") + &using(HOST_FROM_SECRET))),
        ["Error auth-key-missing"]
    );
    assert_eq!(
        outcome(&(secret("name: broker", "url: ' '") + &using(HOST_FROM_SECRET))),
        ["Error auth-key-missing"]
    );
    assert!(outcome(&(broker_secret("name: broker") + &using(HOST_FROM_SECRET))).is_empty());
}

#[test]
fn the_help_says_where_the_object_is_instead() {
    let reference = rabbitmq("", "authenticationRef: {name: auth}", "");
    let defined =
        |kind, metadata| document("keda.sh/v1alpha1", kind, metadata, "spec: {}") + &reference;
    for (yaml, expected) in [
        (
            defined("ClusterTriggerAuthentication", "name: auth"),
            "set `kind: ClusterTriggerAuthentication`",
        ),
        (
            defined("TriggerAuthentication", "name: auht"),
            r#"did you mean "auht"?"#,
        ),
        (
            defined("TriggerAuthentication", "name: auth, namespace: shop"),
            r#"in namespace "shop""#,
        ),
        (
            broker_secret("name: brokers") + &using(HOST_FROM_SECRET),
            r#"did you mean "brokers"?"#,
        ),
        (
            secret("name: broker", "address: x") + &using(HOST_FROM_SECRET),
            r#"Secret "broker" has "address""#,
        ),
    ] {
        assert!(
            first_error(&yaml).contains(expected),
            "{}",
            first_error(&yaml)
        );
    }
}

#[test]
fn a_key_that_the_scaler_can_do_without_warns() {
    let spec = "secretTargetRef: [{parameter: host, name: broker, key: url}, {parameter: vhostName, name: broker, key: vhost}]";
    assert_eq!(
        outcome(&(broker_secret("name: broker") + &using(spec))),
        ["Warning auth-key-missing"]
    );
}

#[test]
fn on_the_authentication_itself_what_is_absent_warns() {
    assert_eq!(
        outcome(&authentication(HOST_FROM_SECRET)),
        ["Warning auth-source-not-found"]
    );
    assert_eq!(
        outcome(&(secret("name: broker", "") + &authentication(HOST_FROM_SECRET))),
        ["Warning auth-key-missing"]
    );
}

#[test]
fn every_kind_of_source_is_followed() {
    let credential = "{valueFrom: {secretKeyRef: {name: login, key: secret}}}";
    let vault = |identity| {
        format!(
            "azureKeyVault: {{secrets: [{{parameter: host}}], credentials: {{clientId: a, tenantId: b, clientSecret: {credential}}}, {identity}}}"
        )
    };
    for spec in [
        "configMapTargetRef: [{parameter: host, name: settings, key: url}]",
        "boundServiceAccountToken: [{parameter: host, serviceAccountName: reader}]",
        "hashiCorpVault: {authentication: kubernetes, role: r, mount: m, credential: {serviceAccountName: reader}, secrets: [{parameter: host}]}",
        &vault(""),
    ] {
        assert_eq!(
            outcome_on(&using(spec), Some("2.20")),
            ["Error auth-source-not-found"],
            "{spec}"
        );
    }
    assert_eq!(
        outcome(&(secret("name: login", "") + &using(&vault("")))),
        ["Error auth-key-missing"]
    );
    assert!(outcome(&using(&vault("podIdentity: {provider: azure-workload}"))).is_empty());
    assert_eq!(
        outcome(&using("env: [{parameter: host, name: BROKER}]")),
        ["Error env-variable-missing"]
    );
}

#[test]
fn an_oauth2_client_needs_a_secret_only_if_it_names_one() {
    let client = |name| {
        let secret = format!("{{valueFrom: {{secretKeyRef: {{name: '{name}', key: ''}}}}}}");
        outcome(&authentication(&format!(
            "oauth2: {{clientId: a, tokenUrl: 'https://idp', clientSecret: {secret}}}"
        )))
    };
    assert!(client("").is_empty());
    assert_eq!(client("gone"), ["Warning auth-source-not-found"]);
}

#[test]
fn a_file_replaces_the_other_sources() {
    let cluster = document(
        "keda.sh/v1alpha1",
        "ClusterTriggerAuthentication",
        "name: auth",
        &format!("spec: {{filePath: a.json, {HOST_FROM_SECRET}}}"),
    );
    let user = rabbitmq(
        "",
        "authenticationRef: {name: auth, kind: ClusterTriggerAuthentication}",
        "",
    );
    assert!(outcome(&(cluster + &user)).is_empty());
    assert_eq!(
        outcome(&using("filePath: a.json")),
        ["Error auth-file-path"]
    );
}

#[test]
fn an_expected_secret_counts_with_the_keys_that_are_stated() {
    let external = |spec| {
        document(
            "external-secrets.io/v1",
            "ExternalSecret",
            "name: broker",
            &format!("spec: {{{spec}}}"),
        )
    };
    let sealed = |key| {
        document(
            "bitnami.com/v1alpha1",
            "SealedSecret",
            "name: broker",
            &format!("spec: {{encryptedData: {{{key}: AgB}}}}"),
        )
    };
    for (producer, expected) in [
        (external("data: [{secretKey: url}]"), None),
        (external("dataFrom: [{extract: {key: all}}]"), None),
        (
            external("data: [{secretKey: password}], target: {template: {data: {url: x}}}"),
            None,
        ),
        (
            external("data: [{secretKey: url}], target: {template: {data: {dsn: x}}}"),
            Some("Error auth-key-missing"),
        ),
        (
            external("data: [{secretKey: url}], target: {name: other}"),
            Some("Error auth-source-not-found"),
        ),
        (
            external("data: [{secretKey: url}]") + &secret("name: broker", "old: x"),
            None,
        ),
        (sealed("url"), None),
        (sealed("uri"), Some("Error auth-key-missing")),
        (
            document(
                "cert-manager.io/v1",
                "Certificate",
                "name: c",
                "spec: {secretName: broker}",
            ),
            Some("Error auth-key-missing"),
        ),
        (
            document(
                "v1",
                "Secret",
                "name: broker",
                "stringData: {url: 'ENC[AES256_GCM,data:x]'}, sops: {version: 3}",
            ),
            None,
        ),
        (
            secret(
                "name: broker, annotations: {kubernetes.io/service-account.name: reader}",
                "",
            ),
            None,
        ),
    ] {
        assert_eq!(
            outcome(&(producer.clone() + &using(HOST_FROM_SECRET))),
            Vec::from_iter(expected),
            "{producer}"
        );
    }
}

#[test]
fn a_missing_source_of_the_authentications_own_container_empties_its_variable() {
    let app = format!(
        "{{name: app, envFrom: [{{secretRef: {{name: gone}}}}], env: [{{name: URL, value: {BROKER_URL}}}]}}"
    );
    let yaml = using("env: [{parameter: host, name: URL, containerName: app}]")
        + &deployment(&format!("containers: [{{name: proxy}}, {app}]"));
    assert_eq!(outcome(&yaml), ["Error env-variable-missing"]);
    assert!(outcome(&(secret("name: gone", "") + &yaml)).is_empty());
}

#[test]
fn aws_eks_needs_the_workloads_service_account() {
    let around = authentication("podIdentity: {provider: aws-eks}")
        + &deployment("serviceAccountName: reader, containers: [{name: app}]");
    let yaml = around
        + &scaled_object(&format!(
            "triggers: [{{{TRIGGER}, authenticationRef: {{name: auth}}}}]"
        ));
    let warns = |yaml: &str| outcome(yaml).contains(&"Warning aws-role-missing".to_owned());
    assert!(warns(&yaml));
    assert!(!warns(
        &(document("v1", "ServiceAccount", "name: reader", "") + &yaml)
    ));
}

/// The findings on the last object, with hints held back, where producers cannot be listed if `blind`.
fn unrevealed(yaml: &str, blind: bool) -> Vec<Finding> {
    struct Partial<'a>(Files<'a>, bool);
    impl World for Partial<'_> {
        fn get(&self, key: &Key) -> Lookup<Arc<Object>> {
            self.0.get(key)
        }
        fn related(&self, relation: &Relation) -> Related {
            let hidden = self.1 && matches!(relation, Relation::Produces(_));
            Related {
                unknown: hidden.then_some(UnknownReason::Forbidden),
                ..self.0.related(relation)
            }
        }
        fn neighbours(&self, key: &Key) -> Vec<Text> {
            self.0.neighbours(key)
        }
        fn is_scalable(&self, target: &TargetRef) -> Lookup<bool> {
            self.0.is_scalable(target)
        }
    }
    let objects = objects(yaml);
    let index = objects.iter().cloned().collect();
    judge(
        objects.last().unwrap(),
        &Partial(
            Files {
                index: &index,
                complete: true,
            },
            blind,
        ),
        &Default::default(),
    )
}

#[test]
fn a_key_is_not_called_missing_while_its_producer_cannot_be_read() {
    let yaml = secret("name: broker", "other: x") + &using(HOST_FROM_SECRET);
    assert_eq!(
        [false, true].map(|blind| unrevealed(&yaml, blind).iter().any(Finding::is_error)),
        [true, false]
    );
}

#[test]
fn a_secret_in_kedas_namespace_is_named_only_in_hints() {
    let cluster = document(
        "keda.sh/v1alpha1",
        "ClusterTriggerAuthentication",
        "name: auth",
        &format!("spec: {{{HOST_FROM_SECRET}}}"),
    );
    let user = rabbitmq(
        "",
        "authenticationRef: {name: auth, kind: ClusterTriggerAuthentication}",
        "",
    );
    for entries in ["url: ''", "private: x", "url: 'ftp://a.b'"] {
        let findings = unrevealed(
            &(secret("name: broker, namespace: keda", entries) + &cluster + &user),
            false,
        );
        let error = findings
            .iter()
            .find(|finding| finding.is_error())
            .expect(entries);
        let text = format!("{} {}", error.message, error.help);
        assert!(
            !text.contains("\"broker\"") && !text.contains("private"),
            "{text}"
        );
    }
}

#[test]
fn unneeded_keys_of_an_authentication_are_not_repeated_for_each_user() {
    let unneeded =
        "{parameter: ca, name: broker, key: ca}, {parameter: vhostName, name: broker, key: vhost}";
    let yaml = broker_secret("name: broker")
        + &using(&format!(
            "secretTargetRef: [{{parameter: host, name: broker, key: url}}, {unneeded}]"
        ));
    let count = |findings: Vec<Finding>| {
        findings
            .iter()
            .filter(|it| it.rule.id == "auth-key-missing")
            .count()
    };
    assert_eq!(count(findings(&yaml, None)), 1);
    assert_eq!(count(crate::engine::testing::findings_in_file(&yaml)), 0);
}
