//! One mistake gives one finding, at the line to edit.

use super::*;

fn with_secret(name: &str, key: &str) -> String {
    let spec =
        format!("secretTargetRef:\n    - parameter: ca\n      name: {name}\n      key: {key}");
    AUTHENTICATION.replace("podIdentity: {provider: none}", &spec)
}

fn secret(name: &str) -> String {
    format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: {name}}}\nstringData: {{ca: a}}\n")
}

#[test]
fn a_fault_in_an_authentication_is_not_repeated_for_its_users() {
    let project = repository()
        .with("a.yaml", authenticated())
        .with("b.yaml", authenticated().replace("worker", "other"))
        .with("auth.yaml", with_secret("trust", "ca"));
    assert_eq!(
        project.faults("."),
        ["warning auth-source-not-found auth.yaml:7"]
    );
    let found = project
        .with("auth.yaml", with_secret("trust", "cb"))
        .with("secret.yaml", secret("trust"))
        .faults(".");
    assert!(
        matches!(&found[..], [one] if one.ends_with("auth-key-missing auth.yaml:8")),
        "{found:?}"
    );
}

#[test]
fn a_replica_count_is_reported_in_the_workload_unless_the_deployer_ignores_it() {
    let application = |more: &str| {
        format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: a}}\nspec:\n  source: {{repoURL: 'https://example.com/a.git', path: app}}\n  ignoreDifferences: [{{kind: Deployment, jsonPointers: [/spec/replicas]}}]\n{more}"
        )
    };
    let project = repository()
        .with("app/a.yaml", VALID)
        .with("app/workload.yaml", format!("{WORKLOAD}  replicas: 2\n"))
        .with("argo.yaml", application(""));
    assert_eq!(
        project.faults("."),
        ["warning replicas-set-elsewhere app/workload.yaml:12"]
    );
    assert_eq!(
        project
            .with(
                "argo.yaml",
                application("  syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}\n")
            )
            .faults("."),
        NONE
    );
}

#[test]
fn a_slip_for_an_object_that_nothing_uses_is_an_error() {
    let mounts =
        format!("{WORKLOAD}      volumes: [{{name: a, secret: {{secretName: broker-trust}}}}]\n")
            .replace("worker", "other");
    let producer = "apiVersion: external-secrets.io/v1\nkind: ExternalSecret\nmetadata: {name: broker-trust}\nspec: {dataFrom: [{extract: {key: a}}]}\n";
    for (written, beside, severity) in [
        ("broker-trsut", secret("broker-trust"), "error"),
        ("broker-trsut", producer.into(), "error"),
        ("broker-trsut", secret("broker-trust") + &mounts, "warning"),
        ("trust-2", secret("trust-1"), "warning"),
    ] {
        let project = repository().with_base(&format!(
            "{}---\n{}---\n{beside}",
            authenticated(),
            with_secret(written, "ca")
        ));
        assert_eq!(
            project.faults("."),
            [format!(
                "{severity} auth-source-not-found base/worker.yaml:33"
            )],
            "{beside}"
        );
    }
    let project =
        repository().with_base(&format!("{VALID}{}", WORKLOAD.replace("worker", "wroker")));
    assert_eq!(
        project.faults("."),
        ["error target-not-found base/worker.yaml:7"]
    );
}

#[test]
fn a_library_charts_finding_points_at_the_teams_values() {
    let library = format!(
        "{{{{- define \"library.scaling\" -}}}}\n{}{{{{- end }}}}\n",
        with_secret("trust", "{{ .Values.trustKey }}")
    );
    let project = repository()
        .with("library/Chart.yaml", "apiVersion: v2\nname: library\nversion: 1.0.0\ntype: library\n")
        .with("library/templates/_scaling.tpl", library)
        .with("team/Chart.yaml", "apiVersion: v2\nname: team\nversion: 1.0.0\ndependencies: [{name: library, version: 1.0.0, repository: 'file://../library'}]\n")
        .with("team/templates/all.yaml", format!("{}---\n{}---\n{{{{ include \"library.scaling\" . }}}}\n", authenticated(), secret("trust")))
        .with("team/values.yaml", "other: cb\ntrustKey: cb\n")
        .with("release.yaml", helm_release("team", &OWN_CHART.replace("./chart", "./team"), ""));
    let found = project.faults(".");
    assert!(
        matches!(&found[..], [one] if one.ends_with("team/values.yaml:2")),
        "{found:?}"
    );
}

#[test]
fn a_patch_for_a_shorter_name_is_not_blamed() {
    let patch = "apiVersion: keda.sh/v1alpha1\nkind: ScaledObject\nmetadata: {name: worker}\nspec: {pollingIntervall: 1}\n";
    let batch = valid()
        .replace("worker", "worker-batch")
        .replace("  triggers:", "  pollingIntervall: 1\n  triggers:");
    let project = repository()
        .with_base(&format!("{batch}---\n{}", valid()))
        .with_overlay("one", "patches: [{path: a.yaml}]\n")
        .with("one/a.yaml", patch);
    assert_eq!(
        project.faults("."),
        [
            "error unknown-field base/worker.yaml:8",
            "error unknown-field one/a.yaml:4"
        ]
    );
}

#[test]
fn a_file_that_nothing_deploys_is_named_and_its_references_are_not_judged() {
    let project = repository()
        .with_base(WORKLOAD)
        .with("base/scaling.yaml", authenticated().replace(WORKLOAD, ""));
    assert_eq!(
        project.faults("."),
        ["warning not-deployed base/scaling.yaml:2"]
    );
    let project = project.with(
        "base/kustomization.yaml",
        "resources:\n  - worker.yaml\n  # - scaling.yaml\n",
    );
    assert_eq!(project.faults("."), NONE);
    assert_eq!(project.report(".")["findings"][0]["rule"], "not-deployed");
}

#[test]
fn an_object_inside_another_is_judged_by_what_is_spelt_out() {
    let inner = authenticated()
        .replace(WORKLOAD, "")
        .replace("\"5\"", "'{{ request.limit }}'")
        + "        metricName: up\n";
    let outer = format!(
        "apiVersion: example.com/v1\nkind: Wrapper\nmetadata: {{name: a}}\nspec:\n  manifest:\n    {}",
        inner.replace('\n', "\n    ")
    );
    for text in [outer.clone(), outer.replace("manifest:", "manifest: |")] {
        assert_eq!(
            repository().with("a.yaml", text).faults("."),
            ["error deprecated-metric-name a.yaml:20"]
        );
    }
    assert_eq!(
        repository().with_base(&outer).faults("."),
        ["error deprecated-metric-name base/worker.yaml:20"]
    );
}
