use serde_json::json;

use super::*;

#[test]
fn a_base_is_judged_only_as_its_overlays_complete_it() {
    let project = repository()
        .with_base(&valid().replace("        threshold: \"5\"\n", ""))
        .with_patch("one", &operation("add", "threshold", "'5'"));
    assert_eq!(project.faults("."), NONE);
    assert_eq!(project.faults("base"), NONE);
    assert_eq!(project.run("check --no-render .").code, 1);
    let project = project.with_overlay("two", "");
    assert_eq!(
        project.faults("."),
        ["error missing-parameter base/worker.yaml:10"]
    );
    assert_eq!(project.faults("one"), NONE);
}

#[test]
fn a_finding_points_at_what_set_the_field_last() {
    let merge = "apiVersion: keda.sh/v1alpha1\nkind: ScaledObject\nmetadata: {name: worker}\nspec:\n  maxReplicaCount: 1\n";
    let inline = "patches:\n  - target: {kind: ScaledObject}\n    patch: |-\n      - op: add\n        path: /spec/triggers/-\n        value:\n          metadata: {}\n          type: nothing\n";
    let copied = "configMapGenerator:\n  - name: settings\n    literals: [a=b]\n  - name: limits\n    literals:\n      - limit=plenty\n\
        replacements:\n  - source: {name: limits, fieldPath: data.limit}\n    targets: [{select: {kind: ScaledObject}, fieldPaths: [spec.triggers.0.metadata.threshold]}]\n";
    let project = repository()
        .with_base(&valid().replace("  triggers:", "  minReplicaCount: 2\n  triggers:"))
        .with_overlay("copied", copied)
        .with_overlay("inline", inline)
        .with_patch("merged", merge)
        .with_patch(
            "removed",
            "- {op: remove, path: /spec/triggers/0/metadata/query}\n",
        )
        .with_patch("replaced", &operation("replace", "threshold", "many"));
    let expected = [
        "error invalid-parameter copied/kustomization.yaml:7",
        "error unknown-trigger-type inline/kustomization.yaml:9",
        "error invalid-replica-counts merged/patch.yaml:5",
        "error missing-parameter removed/patch.yaml:1",
        "error invalid-parameter replaced/patch.yaml:3",
    ];
    assert_eq!(project.faults("."), expected);
}

#[test]
fn a_fault_that_overlays_inherit_is_reported_once_with_its_units() {
    let project = repository()
        .with_base(&authenticated())
        .with_overlay("one", "namespace: one\n")
        .with_overlay("two", "namespace: two\n");
    let report = project.report(".");
    assert_eq!(
        faults(&report),
        ["error auth-not-found base/worker.yaml:10"]
    );
    assert_eq!(report["findings"][0]["units"], json!(["one", "two"]));
    assert!(
        project
            .run("check .")
            .stdout
            .contains("= unit: one and two")
    );
}

#[test]
fn an_overlay_sees_other_folders_but_not_its_alternatives() {
    let with_authentication = |project: Project, folder: &str, more: &str| {
        let kustomization = format!("resources: [auth.yaml{more}]\n");
        project
            .with(&format!("{folder}/auth.yaml"), AUTHENTICATION)
            .with(&format!("{folder}/kustomization.yaml"), kustomization)
    };
    let project = repository()
        .with_base(&authenticated())
        .with_overlay("one", "")
        .with("one/auth.yaml", AUTHENTICATION);
    let project = with_authentication(project, "two", ", ../base");
    let unlisted = "warning not-deployed one/auth.yaml:2";
    assert_eq!(
        project.faults("."),
        ["error auth-not-found base/worker.yaml:10", unlisted]
    );
    assert_eq!(
        with_authentication(project, "shared", "").faults("."),
        [unlisted]
    );
}

#[test]
fn a_secret_that_gets_a_hash_is_lost_to_its_authentication() {
    let authentication = AUTHENTICATION.replace(
        "podIdentity: {provider: none}",
        "secretTargetRef: [{parameter: ca, name: tls, key: ca}]",
    );
    let generator = "secretGenerator:\n  - name: tls\n    literals: [ca=a]\n";
    let project = repository()
        .with_base(&format!("{}---\n{authentication}", authenticated()))
        .with_overlay("one", generator);
    let outcome = project.run("check .");
    assert!(
        outcome.code == 1 && outcome.stdout.contains("adds a hash to the name"),
        "{}",
        outcome.stdout
    );
    let project = project.with_overlay(
        "one",
        &format!("{generator}    options: {{disableNameSuffixHash: true}}\n"),
    );
    assert_eq!(project.run("check .").code, 0);
}

#[test]
fn kubectl_stands_in_for_kustomize() {
    let mut project = repository()
        .with_base(&valid())
        .with_patch("one", &operation("replace", "threshold", "many"));
    let kubectl = project.tool("which kubectl");
    fs::create_dir(project.path(".git/bin")).unwrap();
    std::os::unix::fs::symlink(kubectl.trim(), project.path(".git/bin/kubectl")).unwrap();
    project.search_path = Some(project.path(".git/bin").into());
    assert_eq!(
        project.faults("."),
        ["error invalid-parameter one/patch.yaml:3"]
    );
}

#[test]
fn a_plugin_is_not_run_and_the_rest_is_judged() {
    let plugin = "apiVersion: example.com/v1\nkind: Run\nmetadata:\n  name: a\n  annotations:\n    config.kubernetes.io/function: 'exec: {path: ./run}'\n";
    let project = repository()
        .with_base(&valid().replace("prometheus\n", "nothing\n"))
        .with("plugin/run.yaml", plugin);
    let project = project.with_overlay("plugin", "generators: [run.yaml]\n");
    assert_eq!(
        project.faults("."),
        ["error unknown-trigger-type base/worker.yaml:9"]
    );
    assert!(
        project
            .run("check .")
            .stdout
            .contains("does not run the plugin \"Run\"")
    );
    let project = project.with_overlay("plugin", "transformers: [run.yaml]\n");
    assert_eq!(
        project.faults("."),
        ["warning unknown-trigger-type base/worker.yaml:9"]
    );
}

#[test]
fn a_tools_error_shows_no_secret() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  a: {{hunter2}}\n";
    let project = repository()
        .with_base(&valid())
        .with_overlay(
            "literal",
            "secretGenerator:\n  - name: a\n    literals:\n      - a=hunter2\n      - hunter3\n",
        )
        .with(
            "file/kustomization.yaml",
            "resources: [../base, secret.yaml]\n",
        )
        .with("file/secret.yaml", secret);
    let report = project.report(".");
    assert_eq!(units(&report, "unchecked"), ["file", "literal"]);
    assert!(!report.to_string().contains("hunter"), "{report:#}");
}

#[test]
fn a_path_only_filters_the_report() {
    let made = AUTHENTICATION.replace("metrics", "'{{ \"met\" }}rics'");
    let project = repository()
        .with_base(&authenticated())
        .with("other/a.yaml", crate::unquoted().replace("worker", "other"));
    assert_eq!(
        project.faults("base"),
        ["error auth-not-found base/worker.yaml:10"]
    );
    let project = project
        .with(
            "auth/Chart.yaml",
            "apiVersion: v2\nname: auth\nversion: 1.0.0\n",
        )
        .with("auth/templates/a.yaml", made);
    assert_eq!(project.faults("base"), NONE);
    assert_eq!(project.faults("."), ["error wrong-type other/a.yaml:13"]);
}
