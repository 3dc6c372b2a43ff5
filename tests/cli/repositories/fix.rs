use super::*;

fn outdated() -> String {
    valid().replace("        query:", "        metricName: up\n        query:")
}

const REMOVAL: &str = "- op: remove\n  path: /spec/triggers/0/metadata/metricName\n";

#[test]
fn a_base_stays_if_every_overlay_is_fine() {
    let project = repository()
        .with_base(&outdated())
        .with_patch("one", REMOVAL);
    for command in ["fix .", "fix base", "fix base/worker.yaml"] {
        assert_eq!(project.run(command).code, 0);
        assert_eq!(project.read("base/worker.yaml"), outdated());
    }
}

#[test]
fn the_patches_that_name_a_field_are_fixed_with_the_base() {
    let threshold = operation("replace", "threshold", "'7'");
    let inline = |patch: &str| {
        format!(
            "patches:\n  - target: {{kind: ScaledObject}}\n    patch: |-\n      {}\n",
            patch.trim_end().replace('\n', "\n      ")
        )
    };
    let project = repository()
        .with_base(&outdated())
        .with_overlay("plain", "")
        .with_overlay("inline", &inline(&format!("{REMOVAL}{threshold}")))
        .with_patch("removes", &format!("{threshold}{REMOVAL}"))
        .with_patch(
            "replaces",
            &format!(
                "# Ours.\n{}{}",
                operation("replace", "metricName", "ours"),
                threshold.replace('\'', "")
            ),
        );
    let outcome = project.run("fix .");
    assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    assert_eq!(project.read("base/worker.yaml"), valid());
    assert_eq!(project.read("removes/patch.yaml"), threshold);
    assert_eq!(
        project.read("replaces/patch.yaml"),
        format!("# Ours.\n{}", threshold.replace('\'', "\""))
    );
    assert!(
        project
            .read("inline/kustomization.yaml")
            .ends_with(&inline(&threshold))
    );
    assert_eq!(project.faults("."), NONE);
}

#[test]
fn a_fix_that_would_break_or_change_a_unit_is_left_with_the_reason() {
    let rename =
        "- {op: move, from: /spec/triggers/0/metadata/metricName, path: /spec/triggers/0/name}\n";
    let project = || {
        repository()
            .with_base(&outdated())
            .with_overlay("plain", "")
    };
    let old_keda = "kedaVersions: [{path: old, version: '2.9'}]\n";
    for (project, command, reason) in [
        (
            project().with_patch("other", rename),
            "fix .",
            "other would no longer render",
        ),
        (
            project().with_patch("other", rename),
            "fix --exclude other .",
            "other would no longer render",
        ),
        (
            project()
                .with_overlay("old", "")
                .with(".scaleguard.yaml", old_keda),
            "fix .",
            "old would change by more",
        ),
        (
            project().with_patch("other", REMOVAL),
            "fix base",
            "other/patch.yaml has to change with it",
        ),
        (
            project().with_patch("other", REMOVAL),
            "fix --no-render .",
            "was not rendered",
        ),
    ] {
        let outcome = project.run(command);
        assert!(
            outcome.code == 1 && outcome.stderr.contains(reason),
            "{command}: {}",
            outcome.stderr
        );
        assert_eq!(project.read("base/worker.yaml"), outdated());
    }
}

#[test]
fn a_patch_of_one_operation_is_fixed_too() {
    let project = repository()
        .with_base(&outdated())
        .with_patch("one", &operation("replace", "metricName", "ours"));
    let outcome = project.run("fix .");
    assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    assert_eq!(project.faults("."), NONE);
}

#[test]
fn values_are_fixed_and_templates_are_not() {
    let release = |more| {
        helm_release(
            "worker",
            OWN_CHART,
            &format!("  values:\n    more:\n{more}"),
        )
    };
    let project = repository().with_chart().with(
        "release.yaml",
        release("      metricName: up\n      activationThreshold: 1\n"),
    );
    assert!(
        project
            .run("fix --diff .")
            .stdout
            .contains("-      metricName: up\n")
    );
    assert_eq!(project.run("fix .").code, 0);
    assert_eq!(
        project.read("release.yaml"),
        release("      activationThreshold: \"1\"\n")
    );

    let outcome = project
        .with(
            "chart/templates/scaling.yaml",
            TEMPLATE.replace(" | quote", ""),
        )
        .run("fix .");
    assert!(
        outcome.code == 1 && outcome.stderr.contains("comes from a template"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_resource_that_the_walk_leaves_out_is_written_too() {
    let project = repository()
        .with("worker.txt", crate::unquoted())
        .with("kustomization.yaml", "resources: [worker.txt]\n");
    assert!(
        project
            .run("fix .")
            .stderr
            .contains("Fixed 1 finding in 1 file")
    );
    assert_eq!(project.read("worker.txt"), valid());
}

#[test]
fn a_chart_that_draws_a_random_password_is_fixed_too() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: {{ randAlphaNum 16 | quote }}}\n";
    let values = "most: 5\nscaling: {limit: 5}\nmore:\n  activationThreshold: '1'\n";
    let project = repository()
        .with_chart()
        .with("chart/templates/secret.yaml", secret)
        .with("chart/values.yaml", format!("{values}  metricName: up\n"));
    assert_eq!(project.run("fix .").code, 0);
    assert_eq!(project.read("chart/values.yaml"), values);
}

#[test]
fn a_variable_is_never_replaced_by_its_value() {
    let trigger = "  triggers:\n    - {type: kafka, metadata: {bootstrapServers: 'a.b:1', consumerGroup: a, sasl: '${SASL}'}}\n";
    let text = valid().replace("  triggers:\n", trigger);
    let values = "  postBuild: {substitute: {SASL: NONE}}\n";
    let project = repository()
        .with_base(&text)
        .with("sync.yaml", flux("app", "./base", values));
    assert!(project.faults(".")[0].starts_with("error invalid-parameter"));
    assert_eq!(project.run("fix --keda-version 2.20 .").code, 1);
    assert_eq!(project.read("base/worker.yaml"), text);
}

#[test]
fn quotes_that_a_template_adds_are_not_asked_for_again() {
    let template = TEMPLATE.replace(".Values.most", ".Values.most | quote");
    let project = repository()
        .with_chart()
        .with("chart/templates/scaling.yaml", &template);
    assert_eq!(
        project.report(".")["findings"][0]["help"],
        "remove the quotes"
    );
    assert_eq!(project.run("fix .").code, 1);
    assert_eq!(project.read("chart/templates/scaling.yaml"), template);
}
