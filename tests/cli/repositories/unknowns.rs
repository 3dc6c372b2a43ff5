//! An unknown hides only what it can change, and a failure is never silent.

use super::*;

const REMOTE: &str = "'https://example.invalid/base.yaml'";

#[test]
fn a_unit_with_keda_objects_that_does_not_build_is_an_error() {
    let project = repository()
        .with_base(&valid())
        .with(
            "absent/kustomization.yaml",
            "resources:\n  - ../base\n  - absent.yaml\n",
        )
        .with_patch("refused", &operation("replace", "absent/key", "a"))
        .with(
            "site/kustomization.yaml",
            "resources: [a.yaml]\nnoSuchField: a\n",
        )
        .with("site/a.yaml", WORKLOAD.replace("worker", "site"));
    let report = project.report(".");
    assert_eq!(
        faults(&report),
        [
            "error render-failed absent/kustomization.yaml:3",
            "error render-failed refused/kustomization.yaml:1"
        ]
    );
    assert_eq!(units(&report, "skipped"), ["site"]);

    // A pipeline may write a file that Git ignores.
    let project = project.with(".gitignore", "absent.yaml\n");
    assert_eq!(faults(&project.report("absent")), NONE);
    assert_eq!(project.run("check --deny-unchecked absent").code, 1);
}

#[test]
fn a_remote_base_hides_nothing_beside_it() {
    let of_remote =
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: other}\nspec: {replicas: 2}\n";
    let overlay = format!(
        "resources: [../base, {REMOTE}]\npatches: [{{path: other.yaml}}, {{path: a.yaml, target: {{kind: ScaledObject}}}}]\n"
    );
    let project = repository()
        .with_base(&authenticated())
        .with("one/kustomization.yaml", overlay)
        .with("one/other.yaml", of_remote)
        .with("one/a.yaml", operation("replace", "threshold", "many"));
    assert_eq!(
        project.faults("."),
        [
            "warning auth-not-found base/worker.yaml:10",
            "error invalid-parameter one/a.yaml:3"
        ]
    );
    let project = project.with("one/a.yaml", operation("replace", "threshold", "'7'"));
    assert_eq!(
        [
            project.run("check .").code,
            project.run("check --deny-unchecked .").code
        ],
        [0, 1]
    );
}

#[test]
fn a_remote_dependency_hides_nothing_of_the_chart_that_has_it() {
    let description = "apiVersion: v2\nname: worker\nversion: 1.0.0\ndependencies: [{name: common, version: 1.0.0, repository: 'https://example.invalid'}]\n";
    let template = TEMPLATE
        .replacen(
            "name: worker",
            "name: {{ include \"common.fullname\" . }}",
            1,
        )
        .replace("maxReplicaCount", "maxReplicas");
    let project = repository()
        .with_chart()
        .with("chart/Chart.yaml", description)
        .with("chart/templates/scaling.yaml", template);
    assert_eq!(
        project.faults("."),
        ["error unknown-field chart/templates/scaling.yaml:8"]
    );
}

#[test]
fn values_that_are_not_known_excuse_only_what_they_can_set() {
    let release = |values: &str| {
        helm_release(
            "worker",
            OWN_CHART,
            &format!("  valuesFrom: [{{kind: Secret, name: kept-out}}]\n{values}"),
        )
    };
    let project = repository()
        .with_chart()
        .with("chart/values.yaml", "most: 5\nscaling: {limit: unset}\n");
    let project = project.with("release.yaml", release(""));
    assert_eq!(
        project.faults("."),
        ["warning invalid-parameter chart/values.yaml:2"]
    );
    // The release's own values come last.
    let project = project.with(
        "release.yaml",
        release("  values: {scaling: {limit: many}}\n"),
    );
    assert_eq!(
        project.faults("."),
        ["error invalid-parameter release.yaml:7"]
    );
    let project = project.with(
        "chart/templates/scaling.yaml",
        TEMPLATE.replace("type: prometheus", "type: promethues"),
    );
    assert_eq!(
        project.faults("."),
        ["error unknown-trigger-type chart/templates/scaling.yaml:10"]
    );
}

#[test]
fn a_field_that_is_not_understood_or_a_pinned_source_lowers_errors() {
    let pinned = "---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: flux-system, namespace: flux-system}\n\
        spec: {url: 'https://example.com/shop.git', ref: {tag: v1.2.0}}\n";
    for (more, severity) in [
        ("  wait: true\n  newSwitch: false\n", "error"),
        ("  newField: {a: b}\n", "warning"),
        (pinned, "warning"),
    ] {
        let project = repository()
            .with("app/a.yaml", crate::unquoted())
            .with("flux.yaml", flux("app", "./app", more));
        assert_eq!(
            project.faults("."),
            [format!("{severity} wrong-type app/a.yaml:13")],
            "{more}"
        );
        assert_eq!(
            project.report(".")["summary"]["partlyUncheckedUnits"],
            u8::from(severity == "warning")
        );
    }
}

#[test]
fn a_tool_that_is_needed_and_missing_exits_with_2() {
    let mut project = repository()
        .with_chart()
        .with("plain/a.yaml", valid().replace("worker", "other"));
    project.search_path = Some(project.path("plain").into());
    let outcome = project.run("check .");
    assert!(
        outcome.code == 2 && outcome.stderr.contains("helm is not on PATH"),
        "{}",
        outcome.transcript()
    );
    assert_eq!(
        [
            project.run("check plain").code,
            project.run("check --no-render .").code
        ],
        [0, 0]
    );
    fs::remove_file(project.path("chart/templates/scaling.yaml")).unwrap();
    assert_eq!(project.run("check --deny-unchecked .").code, 0);
}

#[test]
fn deny_unchecked_passes_kedas_own_chart_and_no_other_gap() {
    let release = |name| {
        helm_release(
            name,
            &format!("chart: {name}, sourceRef: {{kind: HelmRepository, name: charts}}"),
            "",
        )
    };
    for (name, text, code) in [
        ("keda.yaml", release("keda"), 0),
        ("cache.yaml", release("cache"), 1),
        (
            "b.yaml",
            format!("{WORKLOAD}  a: [\n").replace("worker", "b"),
            1,
        ),
    ] {
        let project = repository().with("app/a.yaml", valid()).with(name, text);
        assert_eq!(
            [
                project.run("check .").code,
                project.run("check --deny-unchecked .").code
            ],
            [0, code],
            "{name}"
        );
    }
}

#[test]
fn a_variable_that_nothing_fills_in_is_reported() {
    let project = repository().with("app/a.yaml", valid().replace("\"5\"", "${LIMIT}.0"));
    let with =
        |project: Project, more| project.with("clusters/live/app.yaml", flux("app", "./app", more));
    assert_eq!(project.faults("."), NONE);
    let project = with(project, "");
    assert_eq!(
        project.faults("."),
        ["error unsubstituted-variable app/a.yaml:13"]
    );
    assert_eq!(
        with(
            project,
            "  postBuild: {substituteFrom: [{kind: Secret, name: kept-out}]}\n"
        )
        .faults("."),
        NONE
    );
}

#[test]
fn a_kustomization_that_cannot_reach_its_keda_objects_is_an_error() {
    let project = || repository().with_base(&valid()).with_overlay("sound", "");
    let unreadable = project().with("one/kustomization.yaml", "resources:\n\t- ../base\n");
    assert_eq!(
        unreadable.faults("one sound"),
        ["error render-failed one/kustomization.yaml:1"]
    );
    let found = project()
        .with("base/kustomization.yaml", "resources: [wroker.yaml]\n")
        .faults(".");
    assert_eq!(
        found,
        [
            "error render-failed base/kustomization.yaml:1",
            "warning not-deployed base/worker.yaml:2"
        ]
    );
    assert_eq!(
        project()
            .with_overlay("one", "namespace: Shop\n")
            .faults("."),
        ["error invalid-value one/kustomization.yaml:2"]
    );
}

#[test]
fn a_file_that_the_deployer_may_get_from_elsewhere_only_warns() {
    let source = |spec: &str| {
        format!(
            "---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {{name: flux-system}}\nspec: {{{spec}}}\n"
        )
    };
    for (spec, severity) in [
        ("ref: {branch: main}", "error"),
        ("ref: {branch: live}", "warning"),
        ("include: [{toPath: app/more}]", "warning"),
    ] {
        let project = repository()
            .with_base(&valid())
            .with_overlay("app", "bases: [more]\n")
            .with("flux.yaml", flux("app", "./app", &source(spec)));
        assert_eq!(
            project.faults("."),
            [format!("{severity} render-failed app/kustomization.yaml:2")],
            "{spec}"
        );
    }
}
