use super::*;

const URL: &str = "repoURL: 'https://example.com/shop.git'";

/// An Application with its sources from line 6.
fn application(name: &str, destination: &str, sources: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}\nspec:\n  destination: {{{destination}}}\n{sources}"
    )
}

fn application_set(options: &str, name: &str, source: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: all}}\nspec:\n{options}\n  template:\n    metadata: {{name: '{name}'}}\n    \
         spec:\n      destination: {{name: in-cluster, namespace: '{name}'}}\n      source: {{{URL}, {source}}}\n"
    )
}

#[test]
fn a_chart_takes_values_from_another_source_from_text_and_from_parameters() {
    let source = |helm: &str| format!("  source:\n    {URL}\n    path: chart\n    helm:\n{helm}");
    let two = format!(
        "  sources:\n    - {{{URL}, path: chart, helm: {{valueFiles: [$own/values/a.yaml]}}}}\n    - {{{URL}, ref: own}}\n"
    );
    let project = repository()
        .with_chart()
        .with("values/a.yaml", "scaling:\n  limit: a\n")
        .with("apps/a.yaml", application("a", "namespace: a", &two))
        .with(
            "apps/b.yaml",
            application(
                "b",
                "namespace: b",
                &source("      values: |\n        scaling:\n          limit: b\n"),
            ),
        )
        .with(
            "apps/c.yaml",
            application(
                "c",
                "namespace: c",
                &source("      parameters:\n        - name: scaling.limit\n          value: c,d\n"),
            ),
        );
    let expected = ["apps/b.yaml:12", "apps/c.yaml:12", "values/a.yaml:2"];
    assert_eq!(
        project.faults("."),
        expected.map(|place| format!("error invalid-parameter {place}"))
    );
}

#[test]
fn applications_see_each_other_only_in_one_destination() {
    let source = |path| {
        format!(
            "  source: {{{URL}, path: {path}, directory: {{recurse: true, exclude: 'old/*'}}}}\n"
        )
    };
    let project = repository()
        .with("worker/deep/a.yaml", authenticated())
        .with("auth/a.yaml", AUTHENTICATION)
        .with(
            "apps/worker.yaml",
            application("worker", "name: east, namespace: shop", &source("worker")),
        )
        .with(
            "other/auth.yaml",
            application("auth", "name: east, namespace: shop", &source("auth")),
        );
    assert_eq!(project.faults("."), NONE);
    let project = project.with(
        "other/auth.yaml",
        application("auth", "name: west, namespace: shop", &source("auth")),
    );
    assert_eq!(
        project.faults("."),
        ["error auth-not-found worker/deep/a.yaml:10"]
    );
}

#[test]
fn two_applications_may_bring_the_same_object() {
    let source = format!("  source: {{{URL}, path: worker}}\n");
    let project = repository()
        .with("worker/a.yaml", valid())
        .with("apps/a.yaml", application("a", "namespace: shop", &source))
        .with("apps/b.yaml", application("b", "namespace: shop", &source));
    assert_eq!(project.faults("."), NONE);
}

#[test]
fn a_prefix_and_a_patch_are_applied() {
    let options = "      namePrefix: a-\n      patches:\n        - target: {kind: ScaledObject}\n          patch: |\n            - {op: add, path: /spec/most, value: 1}\n";
    let source = format!("  source:\n    {URL}\n    path: base\n    kustomize:\n{options}");
    let project = repository()
        .with_base(&valid())
        .with("app.yaml", application("a", "namespace: a", &source));
    assert_eq!(
        project.faults("."),
        [
            "error unknown-field app.yaml:14",
            "warning target-not-found base/worker.yaml:7"
        ]
    );
}

#[test]
fn a_set_makes_an_application_for_each_element_folder_and_file() {
    let project = repository()
        .with_chart()
        .with_base(&valid())
        .with("teams/a/kustomization.yaml", "resources: [../../base]\n")
        .with("teams/left-out/notes.yaml", "a: b\n")
        .with(
            "limits/one/config.json",
            "{\n\"name\": \"one\",\n\"limit\": \"few\"}\n",
        );
    let folders = format!(
        "  generators:\n    - git: {{{URL}, directories: [{{path: teams/*}}, {{path: teams/left-out, exclude: true}}]}}"
    );
    let matrix = format!(
        "  goTemplate: true\n  generators:\n    - matrix:\n        generators:\n          - list: {{elements: [{{stage: Test}}, {{stage: Live}}]}}\n          \
         - git: {{{URL}, files: [{{path: limits/*/config.json}}]}}"
    );
    let with_limit =
        "path: chart, helm: {parameters: [{name: scaling.limit, value: '{{ .limit }}'}]}";
    let project = project
        .with(
            "sets/folders.yaml",
            application_set(&folders, "{{path.basename}}", "path: '{{path}}'"),
        )
        .with(
            "more/matrix.yaml",
            application_set(
                &matrix,
                "{{ .stage | lower }}-{{ index .path.segments 1 }}",
                with_limit,
            ),
        );
    let report = project.report(".");
    assert_eq!(
        units(&report, "checked"),
        [
            "Application a",
            "Application live-one",
            "Application test-one"
        ]
    );
    assert_eq!(
        faults(&report),
        ["error invalid-parameter limits/one/config.json:3"]
    );

    let project = project.with(
        "sets/folders.yaml",
        application_set("  generators: [{pullRequest: {}}]", "a", "path: base"),
    );
    assert_eq!(
        units(&project.report("."), "unchecked"),
        ["ApplicationSet default/all"]
    );
}

#[test]
fn values_files_are_found_as_argo_cd_finds_them() {
    let faults = |helm: &str| {
        let source = format!("  source:\n    {URL}\n    path: chart\n    helm: {{{helm}}}\n");
        let project = repository()
            .with_chart()
            .with("chart/live/a.yaml", "scaling: {limit: many}\n");
        faults(
            &project
                .with("app.yaml", application("a", "namespace: live", &source))
                .report("."),
        )
    };
    for files in [
        "['live/*.yaml']",
        "[/chart/live/a.yaml]",
        "[$ARGOCD_APP_NAMESPACE/a.yaml]",
    ] {
        assert_eq!(
            faults(&format!("valueFiles: {files}")),
            ["error invalid-parameter chart/live/a.yaml:1"],
            "{files}"
        );
    }
    assert_eq!(
        faults("valueFiles: [lvie/a.yaml]"),
        ["error render-failed app.yaml:9"]
    );
    assert_eq!(
        faults("valueFiles: [lvie/a.yaml], ignoreMissingValueFiles: true"),
        NONE
    );
}

#[test]
fn a_later_source_and_the_folders_own_settings_win() {
    let sources = format!("  sources: [{{{URL}, path: chart}}, {{{URL}, path: own}}]\n");
    let project = repository()
        .with_chart()
        .with(
            "chart/.argocd-source.yaml",
            "helm:\n  parameters: [{name: scaling.limit, value: many}]\n",
        )
        .with("own/a.yaml", AUTHENTICATION)
        .with("app.yaml", application("a", "namespace: a", &sources));
    assert_eq!(
        project.faults("."),
        ["error invalid-parameter chart/.argocd-source.yaml:2"]
    );
    assert_eq!(project.with("own/b.yaml", VALID).faults("."), NONE);
}

#[test]
fn a_file_outside_the_kustomizations_folder_needs_an_option_of_argo_cd() {
    let project = repository()
        .with("shared/a.yaml", valid())
        .with(
            "app/kustomization.yaml",
            "resources:\n  - ../shared/a.yaml\n",
        )
        .with(
            "app.yaml",
            application(
                "a",
                "namespace: a",
                &format!("  source: {{{URL}, path: app}}\n"),
            ),
        );
    assert_eq!(
        project.faults("."),
        ["warning render-failed app/kustomization.yaml:2"]
    );
    assert_eq!(
        project
            .with(
                "argocd.yaml",
                "kustomize.buildOptions: --load-restrictor LoadRestrictionsNone\n"
            )
            .faults("."),
        NONE
    );
}

#[test]
fn a_set_merges_its_generators_and_applies_its_patch() {
    let options = "  goTemplate: true\n  generators:\n    - merge:\n        mergeKeys: [name]\n        generators:\n          \
        - list: {elements: [{name: a}], elementsYaml: '[{name: b}]'}\n          - list: {elements: [{name: b, limit: many}, {name: c}]}\n  \
        templatePatch: |\n    {{- if .limit }}\n    spec: {source: {helm: {valuesObject: {scaling: {limit: {{ .limit }} }}}}}\n    {{- end }}";
    let report = repository()
        .with_chart()
        .with(
            "set.yaml",
            application_set(options, "{{ .name }}", "path: chart"),
        )
        .report(".");
    assert_eq!(
        units(&report, "checked"),
        ["Application a", "Application b"]
    );
    assert_eq!(faults(&report), ["error invalid-parameter set.yaml:11"]);
}
