//! Charts that nothing installs.

use super::*;

fn with_template(text: &str) -> Project {
    repository()
        .with_chart()
        .with("chart/templates/scaling.yaml", text)
}

fn optional(condition: &str) -> String {
    format!("{{{{- if {condition} }}}}\n{TEMPLATE}{{{{- end }}}}\n")
}

#[test]
fn a_chart_is_tried_with_the_values_files_that_it_ships() {
    let project = with_template(&optional(".Values.enabled"))
        .with(
            "chart/ci/on-values.yaml",
            "enabled: true\nscaling: {limit: many}\n",
        )
        .with(
            "chart/ci/lint.yaml",
            "remote: origin\ntarget-branch: main\n",
        );
    let report = project.report(".");
    assert_eq!(
        faults(&report),
        ["error invalid-parameter chart/ci/on-values.yaml:2"]
    );
    assert_eq!(
        units(&report, "checked"),
        ["chart", "chart with ci/on-values.yaml"]
    );
}

#[test]
fn an_object_that_no_values_turn_on_is_judged_by_its_template() {
    let helper = "{{ define \"on\" }}{{ .Values.keda.enabled }}{{ end }}\n";
    let condition = "and (eq (include \"on\" .) \"true\") (eq .Values.mode \"queue\") (not .Values.hpa.enabled)";
    let refusal = "{{ if not .Values.password }}{{ fail \"set a password\" }}{{ end }}\n";
    let values =
        "most: 5\nscaling: {limit: ''}\nkeda: {enabled: false}\nhpa: {enabled: false}\nmode: cpu\n";
    let project = |template: String| {
        with_template(&template)
            .with("chart/templates/_on.tpl", helper)
            .with("chart/templates/check.yaml", refusal)
            .with("chart/values.yaml", values)
    };
    assert_eq!(
        project(optional(condition)).faults("--deny-unchecked ."),
        NONE
    );
    assert_eq!(
        project(optional(condition).replace("maxReplicaCount", "maxReplicas")).faults("."),
        ["error unknown-field chart/templates/scaling.yaml:9"]
    );
}

#[test]
fn what_its_users_have_to_set_is_no_error() {
    let required = TEMPLATE.replace(
        ".Values.scaling.limit",
        "required \"set a limit\" .Values.scaling.limit",
    );
    let blank = "most: 5\nscaling: {limit: ''}\n";
    assert_eq!(
        with_template(&required)
            .with("chart/values.yaml", blank)
            .faults("."),
        NONE
    );
    let found = with_template(TEMPLATE)
        .with("chart/values.yaml", blank)
        .faults(".");
    assert!(
        matches!(&found[..], [one] if one.starts_with("warning missing-parameter")),
        "{found:?}"
    );
    let report = with_template(&TEMPLATE.replace("| quote", "| qoute")).report(".");
    assert_eq!(faults(&report), ["error render-failed chart/Chart.yaml:1"]);
}

#[test]
fn a_chart_of_applications_is_followed_for_each_environment() {
    let application = "{{ if .Values.site }}\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: worker}\nspec:\n  \
        source: {repoURL: 'https://example.com/a.git', path: chart, helm: {valueFiles: ['{{ .Values.site }}.yaml']}}\n{{ end }}\n";
    let project = repository()
        .with_chart()
        .with("chart/north.yaml", "most: 7\n")
        .with("chart/south.yaml", "scaling: {limit: many}\n")
        .with(
            "sites/Chart.yaml",
            "apiVersion: v2\nname: Our Sites\nversion: 1.0.0\n",
        )
        .with("sites/templates/worker.yaml", application)
        .with("sites/values-north.yaml", "site: north\n")
        .with("sites/values-south.yaml", "site: south\n");
    let report = project.report(".");
    assert_eq!(
        faults(&report),
        ["error invalid-parameter chart/south.yaml:1"]
    );
    assert_eq!(
        report["findings"][0]["unit"],
        "Application worker from sites with values-south.yaml"
    );
}

#[test]
fn a_kustomization_inflates_a_chart_of_the_repository() {
    let kustomization = "helmGlobals: {chartHome: ..}\nhelmCharts:\n  - name: chart\n    valuesInline:\n      scaling: {limit: many}\n";
    let project = repository()
        .with_chart()
        .with("one/kustomization.yaml", kustomization);
    assert_eq!(
        project.faults("."),
        ["error invalid-parameter one/kustomization.yaml:5"]
    );
}

#[test]
fn values_beside_the_only_chart_are_tried_unless_another_release_has_them() {
    let project = repository()
        .with_chart()
        .with("examples/large.yaml", "scaling: {limit: many}\n")
        .with("lint.yaml", "most: 0\nrules: {}\n");
    assert_eq!(
        project.faults("."),
        ["error invalid-parameter examples/large.yaml:1"]
    );
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  sources:\n    \
        - {repoURL: 'https://example.com/a.git', ref: own}\n    - {repoURL: 'https://example.com', chart: other, helm: {valueFiles: [$own/examples/large.yaml]}}\n";
    assert_eq!(
        faults(&project.with("app.yaml", application).report(".")),
        NONE
    );
}

#[test]
fn helm_checks_triggers_with_the_schema_for_values() {
    let schema = Project::new().run("schema triggers --values workers.*.triggers");
    let project = repository()
        .with_chart()
        .with("chart/values.schema.json", schema.stdout);
    let refusal = |triggers: &str| {
        let values = format!("workers: {{mail: {{triggers: {triggers}}}}}");
        fs::write(project.path("values.yaml"), values).unwrap();
        let mut helm = Command::new("helm");
        helm.args(["template", "chart", "--values=values.yaml"]);
        let output = helm.current_dir(project.path(".")).output().unwrap();
        (!output.status.success()).then(|| String::from_utf8(output.stderr).unwrap())
    };
    // The template may add an authentication, put values in quotes and run `tpl`.
    for triggers in [
        "[]",
        "[{type: rabbitmq, metadata: {value: 5, mode: '{{ .Values.mode }}'}}]",
    ] {
        assert_eq!(refusal(triggers), None);
    }
    for (triggers, place) in [
        ("[{type: rabitmq}]", "triggers/0/type"),
        (
            "[{type: rabbitmq, metadata: {value: five}}]",
            "triggers/0/metadata/value",
        ),
    ] {
        let refusal = refusal(triggers).unwrap();
        assert!(refusal.contains(place), "{refusal}");
    }
}
