//! Secrets and ConfigMaps that a controller makes.

use super::*;
use crate::engine::testing::authentication;

/// The outcome for a trigger whose host is the key `url` of the Secret `name`.
fn reading(name: &str, around: &str) -> Vec<String> {
    let spec = format!("secretTargetRef: [{{parameter: host, name: {name}, key: url}}]");
    outcome(
        &(around.to_owned()
            + &authentication(&spec)
            + &rabbitmq("", "authenticationRef: {name: auth}", "")),
    )
}

fn producer(kind: &str, metadata: &str, body: &str) -> String {
    let (group, kind) = kind.split_once('/').unwrap();
    document(&format!("{group}/v1"), kind, metadata, body)
}

#[test]
fn each_producer_makes_its_own_secret_and_no_other() {
    for (kind, spec, name) in [
        (
            "secrets.hashicorp.com/VaultDynamicSecret",
            "destination: {name: made}",
            "made",
        ),
        ("onepassword.com/OnePasswordItem", "itemPath: a", "mq"),
        (
            "secrets.infisical.com/InfisicalSecret",
            "managedKubeSecretReferences: [{secretName: made, secretNamespace: default}]",
            "made",
        ),
        (
            "secrets.infisical.com/InfisicalStaticSecret",
            "targets: [{name: made, kind: Secret}, {name: other, kind: ConfigMap}]",
            "made",
        ),
        (
            "secrets.doppler.com/DopplerSecret",
            "managedSecret: {name: made}",
            "made",
        ),
        (
            "isindir.github.com/SopsSecret",
            "secretTemplates: [{name: made, stringData: {url: 'ENC[x]'}}]",
            "made",
        ),
        ("postgresql.cnpg.io/Cluster", "instances: 1", "mq-app"),
        ("kafka.strimzi.io/KafkaUser", "", "mq"),
        (
            "spv.no/AzureKeyVaultSecret",
            "output: {secret: {name: made, dataKey: url}}",
            "made",
        ),
        ("rabbitmq.com/RabbitmqCluster", "", "mq-default-user"),
        ("rabbitmq.com/User", "", "mq-user-credentials"),
        (
            "servicebus.azure.com/NamespacesAuthorizationRule",
            "operatorSpec: {secrets: {primaryConnectionString: {name: made, key: url}}}",
            "made",
        ),
        (
            "signalrservice.azure.com/SignalR",
            "operatorSpec: {secretExpressions: [{name: made, key: url}]}",
            "made",
        ),
        (
            "rds.aws.upbound.io/Instance",
            "writeConnectionSecretToRef: {name: made, namespace: default}",
            "made",
        ),
        (
            "platform.example.com/Broker",
            "writeConnectionSecretToRef: {name: made}",
            "made",
        ),
        (
            "external-secrets.io/ClusterExternalSecret",
            "namespaces: [default], externalSecretName: made, externalSecretSpec: {dataFrom: [{}]}",
            "made",
        ),
    ] {
        let producer = producer(kind, "name: mq", &format!("spec: {{{spec}}}"));
        assert_eq!(reading(name, &producer), [""; 0], "{kind}");
        assert_eq!(
            reading("other", &producer),
            ["Error auth-source-not-found"],
            "{kind}"
        );
    }
}

#[test]
fn a_producer_elsewhere_counts_only_for_the_namespace_that_it_names() {
    let doppler = |target| {
        producer(
            "secrets.doppler.com/DopplerSecret",
            "name: mq, namespace: doppler",
            &format!("spec: {{managedSecret: {{name: made, {target}}}}}"),
        )
    };
    assert!(reading("made", &doppler("namespace: default")).is_empty());
    for target in ["namespace: shop", ""] {
        assert_eq!(
            reading("made", &doppler(target)),
            ["Error auth-source-not-found"]
        );
    }

    let selecting = |selector| {
        let spec = format!(
            "spec: {{namespaceSelectors: [{selector}], externalSecretSpec: {{data: [{{secretKey: url}}]}}}}"
        );
        producer(
            "external-secrets.io/ClusterExternalSecret",
            "name: made",
            &spec,
        ) + &document("v1", "Namespace", "name: default, labels: {team: a}", "")
    };
    for (selector, errors) in [
        ("{matchLabels: {team: a}}", 0),
        ("{}", 0),
        ("{matchLabels: {kubernetes.io/metadata.name: default}}", 0),
        ("{matchLabels: {team: b}}", 1),
        (
            "{matchExpressions: [{key: team, operator: NotIn, values: [a]}]}",
            1,
        ),
    ] {
        assert_eq!(
            reading("made", &selecting(selector)).len(),
            errors,
            "{selector}"
        );
    }
}

#[test]
fn a_config_map_is_expected_too() {
    let user = rabbitmq(
        "envFrom: [{configMapRef: {name: made}}]",
        "",
        "hostFromEnv: url",
    );
    let infisical = producer(
        "secrets.infisical.com/InfisicalSecret",
        "name: mq",
        "spec: {managedKubeConfigMapReferences: [{configMapName: made}]}",
    );
    assert_eq!(outcome(&user), ["Error env-source-not-found"]);
    assert!(outcome(&(infisical + &user)).is_empty());
}

#[test]
fn an_encrypted_name_may_be_any() {
    let sops = producer(
        "isindir.github.com/SopsSecret",
        "name: mq",
        "spec: {secretTemplates: [{name: 'ENC[x]'}]}",
    );
    assert_eq!(reading("made", &sops), ["Note unchecked"]);
}

#[test]
fn an_expectation_gives_way_to_what_the_producer_has_done() {
    let external = |generation, ready| {
        let status = format!(
            "status: {{syncedResourceVersion: 1-ab, conditions: [{{type: Ready, status: '{ready}', reason: Why}}]}}"
        );
        producer(
            "external-secrets.io/ExternalSecret",
            &format!("name: made, generation: {generation}"),
            &format!("spec: {{dataFrom: [{{}}]}}, {status}"),
        )
    };
    let (lacking, whole) = (
        secret("name: made", "other: x"),
        broker_secret("name: made"),
    );
    for (producer, stored, expected) in [
        (
            external(1, "True"),
            &*lacking,
            Some("Error auth-key-missing"),
        ),
        (external(1, "True"), &whole, None),
        // The spec has changed since, or the Secret is about to be made again.
        (external(2, "True"), &lacking, None),
        (external(1, "True"), "", None),
        (external(1, "False"), "", Some("Warning secret-not-synced")),
        (
            external(1, "False"),
            &lacking,
            Some("Warning secret-not-synced"),
        ),
        (external(1, "False"), &whole, None),
    ] {
        assert_eq!(
            reading("made", &(producer.clone() + stored)),
            Vec::from_iter(expected),
            "{producer}{stored}"
        );
    }
}

#[test]
fn only_a_label_sets_the_mode() {
    use crate::engine::{model::MetadataKey, testing::objects};
    let has_mode = |field| {
        objects(&document(
            "v1",
            "Namespace",
            &format!("name: a, {field}: {{scaleguard.io/mode: warn}}"),
            "",
        ))[0]
            .known_metadata
            .has(MetadataKey::Mode)
    };
    assert_eq!(["labels", "annotations"].map(has_mode), [true, false]);
}

#[test]
fn a_copy_is_expected_to_the_namespaces_that_match_with_the_keys_of_its_original() {
    const REFLECTION: &str = "reflector.v1.k8s.emberstack.com/reflection";
    let reflected = |more: &str| {
        format!("{REFLECTION}-allowed: 'true', {REFLECTION}-auto-enabled: 'True', {more}")
    };
    for (annotations, is_copied) in [
        (reflected(""), true),
        (
            reflected(&format!("{REFLECTION}-auto-namespaces: 'a, def.*'")),
            true,
        ),
        (
            reflected(&format!("{REFLECTION}-auto-namespaces: def")),
            false,
        ),
        (
            reflected(&format!("{REFLECTION}-allowed-namespaces: shop")),
            false,
        ),
        (format!("{REFLECTION}-allowed: 'true'"), false),
        (
            "replicator.v1.mittwald.de/replicate-to: 'shop,default'".into(),
            true,
        ),
        ("replicator.v1.mittwald.de/replicate-to: shop".into(), false),
        (
            "replicator.v1.mittwald.de/replicate-to-matching: 'team in (a, b), !legacy'".into(),
            true,
        ),
        (
            "replicator.v1.mittwald.de/replicate-to-matching: team=b".into(),
            false,
        ),
    ] {
        let namespace = document("v1", "Namespace", "name: default, labels: {team: a}", "");
        let metadata = format!("name: mq, namespace: platform, annotations: {{{annotations}}}");
        let sealed = format!(
            "spec: {{encryptedData: {{url: x}}, template: {{metadata: {{annotations: {{{annotations}}}}}}}}}"
        );
        let sealed = producer(
            "bitnami.com/SealedSecret",
            "name: mq, namespace: platform",
            &sealed,
        );
        for original in [broker_secret(&metadata), sealed] {
            let expected = Vec::from_iter((!is_copied).then_some("Error auth-source-not-found"));
            assert_eq!(
                reading("mq", &(namespace.clone() + &original)),
                expected,
                "{original}"
            );
        }
    }
    let lacking = secret(
        &format!(
            "name: mq, namespace: platform, annotations: {{{}}}",
            reflected("")
        ),
        "other: a",
    );
    assert_eq!(reading("mq", &lacking), ["Error auth-key-missing"]);
}

#[test]
fn a_deployment_asks_1password_in_its_own_annotations_or_its_pods() {
    let item = "annotations: {operator.1password.io/item-path: a, operator.1password.io/item-name: My Broker}";
    for (metadata, pods) in [(item, ""), ("", item)] {
        let other = document(
            "apps/v1",
            "Deployment",
            &format!("name: other, {metadata}"),
            &format!("spec: {{template: {{metadata: {{{pods}}}}}}}"),
        );
        assert_eq!(reading("my-broker", &other), [""; 0]);
        assert_eq!(reading("broker", &other), ["Error auth-source-not-found"]);
    }
}

#[test]
fn an_external_secret_may_make_another_kind_or_only_add_keys() {
    let external = |target: &str| {
        producer(
            "external-secrets.io/ExternalSecret",
            "name: mq",
            &format!("spec: {{target: {{{target}}}, data: [{{secretKey: url}}]}}"),
        )
    };
    for target in [
        "manifest: {kind: ConfigMap}",
        "manifest: {kind: Widget}",
        "creationPolicy: Merge",
    ] {
        assert_eq!(
            reading("mq", &external(target)),
            ["Error auth-source-not-found"],
            "{target}"
        );
    }
    assert_eq!(
        reading("mq", &external("manifest: {kind: Secret}")),
        [""; 0]
    );
    assert_eq!(
        reading(
            "mq",
            &(external("creationPolicy: Merge") + &secret("name: mq", "a: b"))
        ),
        [""; 0]
    );
}
