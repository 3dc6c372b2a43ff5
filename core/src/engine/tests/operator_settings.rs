//! The operator's settings that came with KEDA 2.21, and the upgrade to it.

use crate::engine::{
    Engine,
    finding::{
        Finding,
        Severity::{self, Error, Note, Warning},
    },
    index::Index,
    testing::{TRIGGER, authentication, deployment, document, findings, objects, scaled_object},
    world::Files,
};

const BOUND: &str =
    "boundServiceAccountToken: [{parameter: bearerToken, serviceAccountName: default}]";
const CHART_DEFAULT: &str =
    "env: [{name: KEDA_SERVICE_ACCOUNT_TOKEN_AUDIENCES, value: '[{audience: vault}]'}]";

fn operator(name: &str, version: &str, container: &str) -> String {
    let container = format!("name: a, command: [/keda], image: 'keda:{version}', {container}");
    let metadata = format!("name: {name}, namespace: keda");
    document(
        "apps/v1",
        "Deployment",
        &metadata,
        &format!("spec: {{template: {{spec: {{containers: [{{{container}}}]}}}}}}"),
    )
}

fn vault(login: &str) -> String {
    format!(
        "hashiCorpVault: {{address: 'https://v', authentication: kubernetes, role: r, mount: m, secrets: [{{parameter: a}}], {login}}}"
    )
}

fn of_rule(rule: &str, findings: Vec<Finding>) -> Vec<Severity> {
    findings
        .iter()
        .filter(|finding| finding.rule.id == rule)
        .map(|finding| finding.severity)
        .collect()
}

fn mapping(namespace: &str) -> String {
    CHART_DEFAULT.replace(
        "vault",
        &format!("a, namespace: {namespace}, serviceAccountName: default"),
    )
}

#[test]
fn a_token_needs_an_audience_of_the_operators() {
    let api_token =
        vault("credential: {serviceAccount: /var/run/secrets/kubernetes.io/serviceaccount/token}");
    let named = vault("credential: {serviceAccountName: default, serviceAccount: /ignored}");
    for (version, settings, spec, expected) in [
        ("2.21.0", CHART_DEFAULT, BOUND, Some(Error)),
        ("2.21.0", &mapping("default"), BOUND, None),
        ("2.21.0", &mapping("keda"), BOUND, Some(Error)),
        (
            "2.21.0",
            "args: [--service-account-token-mode=legacy]",
            BOUND,
            None,
        ),
        (
            "2.21.0",
            "args: ['--service-account-token-mode=$(MODE)']",
            BOUND,
            Some(Note),
        ),
        (
            "2.21.0",
            "envFrom: [{configMapRef: {name: settings}}]",
            BOUND,
            Some(Note),
        ),
        ("2.20.2", "", BOUND, None),
        ("2.21.0", CHART_DEFAULT, &named, Some(Error)),
        ("2.21.0", &mapping("default"), &named, None),
        ("2.21.0", CHART_DEFAULT, &api_token, Some(Error)),
        ("2.21.0", &mapping("default"), &api_token, Some(Warning)),
        ("2.21.0", CHART_DEFAULT, &vault(""), None),
        ("2.21.0", "", &vault(""), Some(Error)),
    ] {
        let yaml = operator("a", version, settings) + &authentication(spec);
        assert_eq!(
            of_rule("token-audience-missing", findings(&yaml, None)),
            Vec::from_iter(expected),
            "{yaml}"
        );
    }
    let cluster_wide = authentication(BOUND).replace("Trigger", "ClusterTrigger");
    let yaml = operator("a", "2.21.0", &mapping("keda")) + &cluster_wide;
    assert_eq!(of_rule("token-audience-missing", findings(&yaml, None)), []);
    // An operator that has yet to be upgraded says nothing of the settings that it will get.
    let yaml = operator("a", "2.20.2", "") + &authentication(BOUND);
    assert_eq!(
        of_rule("token-audience-missing", findings(&yaml, Some("2.21"))),
        [Note]
    );
}

#[test]
fn an_object_is_judged_by_the_operator_that_selects_it() {
    let shard = |name, version| {
        let env = format!("env: [{{name: WATCH_LABEL_SELECTOR, value: 'shard in ({name})'}}]");
        operator(name, version, &env)
    };
    let object = |shard: &str| {
        let labelled = format!("metadata: {{labels: {{shard: {shard}}}, name: worker");
        scaled_object("triggers: [{type: kafak}]").replace("metadata: {name: worker", &labelled)
    };
    let both = shard("a", "2.21.0") + &shard("b", "2.99.0");
    for (operators, shard, misspelt, unwatched) in [
        (&both, "a", Error, None),
        (&both, "b", Warning, None),
        (&both, "c", Warning, Some(Warning)),
        (&shard("a", "2.20.2"), "c", Error, None),
    ] {
        let found = findings(&format!("{operators}{}", object(shard)), None);
        assert_eq!(
            of_rule("unknown-trigger-type", found.clone()),
            [misspelt],
            "{shard}"
        );
        assert_eq!(
            of_rule("labels-not-watched", found),
            Vec::from_iter(unwatched),
            "{shard}"
        );
    }
}

#[test]
fn an_authentication_or_an_hpa_may_be_left_out_too() {
    let env = "env: [{name: WATCH_LABEL_SELECTOR, value: shard}, {name: WATCH_LABEL_SELECTOR_FOR_TRIGGERAUTH, value: shared}]";
    for (labels, excluded, expected) in [
        ("shared: a", "team", 0),
        ("other: a", "team", 1),
        ("shared: a", "team,shard", 1),
    ] {
        let metadata = format!(
            "metadata: {{labels: {{shard: a}}, annotations: {{scaledobject.keda.sh/hpa-excluded-labels: '{excluded}'}}, name: worker"
        );
        let yaml = [
            operator("a", "2.21.0", env),
            authentication("").replace("name: auth", &format!("name: auth, labels: {{{labels}}}")),
            scaled_object(&format!(
                "triggers: [{{authenticationRef: {{name: auth}}, {TRIGGER}}}]"
            ))
            .replace("metadata: {name: worker", &metadata),
        ];
        assert_eq!(
            of_rule("labels-not-watched", findings(&yaml.concat(), None)),
            vec![Warning; expected],
            "{labels} {excluded}"
        );
    }
}

#[test]
fn a_service_principal_has_one_credential_and_a_fitting_cloud() {
    let from = "{valueFrom: {secretKeyRef: {name: a, key: a}}}";
    for (fields, expected) in [
        (format!("clientSecret: {from}"), 0),
        (
            format!("clientCertificate: {from}, clientCertificatePassword: {from}"),
            0,
        ),
        (
            format!("clientSecret: {from}, cloud: private, activeDirectoryEndpoint: e"),
            0,
        ),
        (
            format!("clientSecret: {from}, clientCertificate: {from}"),
            1,
        ),
        (
            format!("clientSecret: {from}, clientCertificatePassword: {from}"),
            1,
        ),
        (format!("clientSecret: {from}, cloud: Private"), 1),
        (
            format!("clientSecret: {from}, activeDirectoryEndpoint: e"),
            1,
        ),
    ] {
        let found = findings(
            &authentication(&format!(
                "azureServicePrincipal: {{tenantId: t, clientId: c, {fields}}}"
            )),
            None,
        );
        assert_eq!(
            of_rule("invalid-service-principal", found.clone()),
            vec![Error; expected],
            "{fields}"
        );
        assert_eq!(of_rule("auth-source-not-found", found), [Warning]);
    }
}

#[test]
fn the_upgrade_names_what_breaks_and_what_changes_meaning() {
    let pipelines = "type: azure-pipelines, metadata: {poolID: '1', organizationURL: 'https://a.b/c', personalAccessTokenFromEnv: A";
    for (from, spec, trigger, expected) in [
        (
            "2.20",
            BOUND,
            TRIGGER.to_owned(),
            Some(("token-audience-missing", Error)),
        ),
        ("2.21.0", BOUND, TRIGGER.into(), None),
        (
            "2.20",
            &vault(""),
            TRIGGER.into(),
            Some(("token-audience-missing", Warning)),
        ),
        (
            "2.20",
            &vault("credential: {serviceAccount: /own}"),
            TRIGGER.into(),
            Some(("token-audience-missing", Warning)),
        ),
        (
            "2.20",
            "",
            format!("{pipelines}}}"),
            Some(("changed-by-upgrade", Warning)),
        ),
        ("2.19", "", format!("{pipelines}}}"), None),
    ] {
        let yaml = authentication(spec)
            + &deployment("containers: [{name: a, env: [{name: A, value: a}]}]")
            + &scaled_object(&format!(
                "triggers: [{{authenticationRef: {{name: auth}}, {trigger}}}]"
            ));
        let objects = objects(&yaml);
        let index: Index = objects.iter().cloned().collect();
        let world = Files {
            index: &index,
            complete: true,
        };
        let engine = Engine::default().with_version(from.parse().ok());
        let found = engine
            .judge_upgrade(&objects[2], &world, "2.21".parse().unwrap())
            .findings;
        let found = Vec::from_iter(
            found
                .iter()
                .map(|finding| (finding.rule.id, finding.severity)),
        );
        assert_eq!(found, Vec::from_iter(expected), "{from} {yaml}");
    }
}

#[test]
fn a_missing_variable_is_an_error_where_an_older_keda_fails_only_later() {
    for (metadata, expected) in [
        ("bootstrapServersFromEnv: GONE, consumerGroup: g", Error),
        (
            "bootstrapServers: 'a.b:1', consumerGroup: g, topicFromEnv: GONE",
            Warning,
        ),
    ] {
        let yaml = deployment("containers: [{name: a}]")
            + &scaled_object(&format!(
                "triggers: [{{type: kafka, metadata: {{{metadata}}}}}]"
            ));
        assert_eq!(
            of_rule("env-variable-missing", findings(&yaml, Some("2.16"))),
            [expected]
        );
    }
}
