//! What makes a run fail, and what a run that could not work says.

use super::*;

const HUAWEI: &str = "apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: worker}
spec:
  scaleTargetRef: {name: worker}
  triggers:
    - type: huawei-cloudeye
      metadata:
        minMetricValue: '1'
        metricName: a
    - type: cpu
      metadata: {type: Utilization, value: '50'}
";

#[test]
fn empty_standard_input_is_no_pass() {
    for (input, command) in [("", "check -"), ("\n \n", "check -"), ("", "fix -")] {
        let outcome = Project::new().pipe(input, command);
        assert_eq!(
            outcome.transcript(),
            "error: standard input is empty\n[exit 2]"
        );
    }
}

#[test]
fn a_guessed_version_is_said_and_makes_no_edit_that_an_older_one_refuses() {
    let project = Project::new().with("a.yaml", HUAWEI);
    assert!(
        project
            .run("check .")
            .stderr
            .contains("was assumed for 1 object")
    );
    assert!(
        !project
            .run("check --keda-version 2.17 .")
            .stderr
            .contains("assumed")
    );

    assert!(
        project
            .run("fix .")
            .stderr
            .contains("KEDA's version is not known")
    );
    let fixed = project.read("a.yaml");
    assert!(fixed.contains("minMetricValue") && fixed.contains("metricType: Utilization"));
    project.run("fix --keda-version 2.18 .");
    assert!(
        project
            .read("a.yaml")
            .contains("activationTargetMetricValue")
    );
}

#[test]
fn fail_on_goes_by_what_is_at_stake() {
    let deprecated = valid().replace("query:", "metricName: a\n        query:");
    let bad_query = valid().replace("sum(up)", "sum(up");
    for (text, codes) in [
        (&*deprecated, [1, 0, 1]),
        (&bad_query, [0, 1, 1]),
        (VALID, [0, 0, 0]),
    ] {
        let project = Project::new().with("a.yaml", text);
        let run = |flags| project.run(&format!("check{flags} .")).code;
        assert_eq!(
            ["", " --fail-on broken", " --fail-on deprecated"].map(run),
            codes,
            "{text}"
        );
    }
}

#[test]
fn complete_files_expect_nothing() {
    let expecting = valid()
        .replacen(
            "metadata:\n",
            "metadata:\n  annotations: {scaleguard.io/expects: TriggerAuthentication/a}\n",
            1,
        )
        .replace(
            "      metadata:",
            "      authenticationRef: {name: a}\n      metadata:",
        );
    let project = Project::new().with("a.yaml", expecting);
    let partial = project.run("check .");
    assert!(partial.code == 0 && partial.stdout.contains("scaleguard.io/expects says"));
    assert_eq!(project.run("check --complete .").code, 1);
}

#[test]
fn what_an_annotation_silences_is_counted() {
    let rule =
        "customRules: [{id: cap, message: cap it, expression: object.spec.maxReplicaCount < 9}]";
    let project = Project::new()
        .with(".scaleguard.yaml", rule)
        .with("a.yaml", valid());
    let failed = project.run("check .");
    assert!(failed.code == 1 && failed.stdout.contains("no field `maxReplicaCount`"));
    let ignoring = valid().replacen(
        "metadata:\n",
        "metadata:\n  annotations: {scaleguard.io/ignore: custom/cap}\n",
        1,
    );
    let silenced = project.with("a.yaml", ignoring).run("check .");
    assert!(silenced.code == 0 && silenced.stdout.contains("silence 1 finding"));
}

#[test]
#[cfg_attr(
    not(debug_assertions),
    ignore = "only a debug build has a rule that panics"
)]
fn a_panic_leaves_the_other_findings_and_is_no_pass_for_deny_unchecked() {
    let project = Project::new().with("a.yaml", valid().replace("worker", "scaleguard-test-panic"));
    assert_eq!(
        (
            project.run("check .").code,
            project.run("check --deny-unchecked .").code
        ),
        (0, 1)
    );
    let findings = project.with("b.yaml", unquoted()).findings(".");
    assert_eq!(
        findings,
        ["note unchecked a.yaml:5:1", "error wrong-type b.yaml:13:9"]
    );
}

#[test]
fn code_hosts_get_paths_from_the_repositorys_root() {
    let project = Project::new()
        .with(".git/HEAD", "")
        .with("deploy/a.yaml", unquoted());
    for path in [".".into(), project.path("deploy").display().to_string()] {
        for (format, expected) in [
            ("sarif", r#""uri":"deploy/a.yaml""#),
            ("github", "file=deploy/a.yaml,"),
            ("gitlab", r#""path":"deploy/a.yaml""#),
        ] {
            let mut command = project.command(&format!("check -o {format} {path}"));
            let output = command
                .current_dir(project.path("deploy"))
                .output()
                .unwrap();
            assert!(
                String::from_utf8_lossy(&output.stdout).contains(expected),
                "{format} {path}"
            );
        }
    }
}

#[test]
fn no_output_holds_a_control_character_or_a_comment() {
    let text = unquoted().replace("threshold: 5", "threshold: 5 # was hunter2 \u{202e}");
    let project = Project::new().with("a\u{85}.yaml", text);
    for command in ["check -o json .", "check -o gitlab .", "fix --diff ."] {
        let printed = project.run(command).stdout;
        assert!(
            printed.contains(".yaml")
                && !printed.contains(['\u{85}', '\u{202e}'])
                && !printed.contains("hunter2"),
            "{printed}"
        );
    }
}
