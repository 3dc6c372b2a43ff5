//! Which cluster a unit goes to.

use serde_json::json;

use super::*;

const SET: &str = "apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: worker}
spec:
  generators: [{clusters: {selector: {matchLabels: {stage: live}}}}]
  template:
    metadata: {name: 'worker-{{name}}'}
    spec:
      destination: {server: '{{server}}', namespace: shop}
      source: {repoURL: 'https://example.com/a.git', path: chart, helm: {valueFiles: ['values-{{name}}.yaml']}}
";

#[test]
fn the_configuration_feeds_the_clusters_generator() {
    let project = repository()
        .with_chart()
        .with("chart/values-oslo.yaml", "scaling: {limit: many}\n")
        .with("chart/values-rome.yaml", "most: 0\n")
        .with("set.yaml", SET);
    let outcome = project.run("check --deny-unchecked .");
    assert!(
        outcome.code == 1 && outcome.stdout.contains("is partly unchecked"),
        "{}",
        outcome.stdout
    );
    assert_eq!(project.faults("."), NONE);

    let clusters = "clusters:\n  oslo: {argoDestinations: ['https://oslo.example.com'], labels: {stage: live}, kedaVersion: '2.17'}\n  rome: {labels: {stage: test}}\n";
    let report = project.with(".scaleguard.yaml", clusters).report(".");
    assert_eq!(
        faults(&report),
        ["error invalid-parameter chart/values-oslo.yaml:1"]
    );
    assert_eq!(report["findings"][0]["clusters"], json!(["oslo"]));
    assert_eq!(report["units"][0]["kedaVersion"], "2.17");
}

#[test]
fn the_configuration_joins_a_flux_path_and_an_argo_destination() {
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: auth}\nspec:\n  destination: {name: east-1}\n  source: {repoURL: 'https://example.com/a.git', path: auth}\n";
    let project = repository()
        .with("app/a.yaml", authenticated())
        .with("auth/a.yaml", AUTHENTICATION)
        .with("argo/auth.yaml", application)
        .with("clusters/east/app.yaml", flux("app", "./app", ""));
    assert_eq!(project.faults("."), ["error auth-not-found app/a.yaml:10"]);
    assert!(
        project
            .run("check .")
            .stdout
            .contains("= cluster: clusters/east\n")
    );
    let project = project.with(
        ".scaleguard.yaml",
        "clusters: {east: {paths: [clusters/east, typo], argoDestinations: [east-1]}}\n",
    );
    assert_eq!(project.faults("."), NONE);
    assert!(
        project
            .run("check .")
            .stderr
            .contains("\"typo\" in the configuration matches no file")
    );
}

#[test]
fn only_a_clusters_folder_at_the_top_splits_a_repository() {
    for (top, expected) in [
        ("", &["error auth-not-found app/a.yaml:10"][..]),
        ("brokers/", &[]),
    ] {
        let project = repository()
            .with("app/a.yaml", authenticated())
            .with("auth/a.yaml", AUTHENTICATION)
            .with(
                &format!("{top}clusters/a/app.yaml"),
                flux("app", "./app", ""),
            )
            .with(
                &format!("{top}clusters/b/auth.yaml"),
                flux("auth", "./auth", ""),
            );
        assert_eq!(project.faults("."), expected);
    }
}

#[test]
fn a_finding_has_the_owner_of_its_object_or_of_its_namespace() {
    let namespace =
        "apiVersion: v1\nkind: Namespace\nmetadata: {name: default, labels: {team: platform}}\n";
    let labelled = crate::unquoted().replace("worker", "other").replacen(
        "  name: other\n",
        "  name: other\n  labels: {team: shop}\n",
        1,
    );
    let project = repository()
        .with("a.yaml", crate::unquoted())
        .with("b.yaml", labelled)
        .with("c.yaml", namespace)
        .with(".scaleguard.yaml", "ownerLabel: team\n");
    let report = project.report(".");
    assert_eq!(
        [0, 1].map(|index| report["findings"][index]["owner"].clone()),
        ["platform", "shop"]
    );
}

#[test]
fn paths_with_different_configurations_are_not_checked_together() {
    let project = repository()
        .with("a/a.yaml", valid())
        .with("b/b.yaml", WORKLOAD)
        .with("b/.scaleguard.yaml", "mode: warn\n");
    let outcome = project.run("check a b");
    assert!(
        outcome.code == 2 && outcome.stderr.contains(".scaleguard.yaml"),
        "{}",
        outcome.stderr
    );
    assert_eq!(project.run("check --config b/.scaleguard.yaml a b").code, 0);
}
