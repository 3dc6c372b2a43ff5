//! What lets a team turn the check on.

use serde_json::json;

use super::*;
use crate::unquoted;

#[test]
fn a_baseline_hides_what_it_has_wherever_that_moves() {
    let project = repository()
        .with_base(&unquoted())
        .with_overlay("one", "namespace: one\n");
    let known = project.report(".");
    let mut of_first_release = known.clone();
    of_first_release["findings"][0]
        .as_object_mut()
        .unwrap()
        .retain(|key, _| key != "fingerprint");
    of_first_release["findings"][0]["message"] = json!("in other words");
    let cron = "  triggers:\n    - {type: cron, metadata: {timezone: UTC, start: 0 8 * * *, end: 0 9 * * *, desiredReplicas: '2'}}\n";
    let project = project
        .with(".git/known", known.to_string())
        .with(".git/old", of_first_release.to_string())
        .with_base(&unquoted().replace("  triggers:\n", cron));
    assert_eq!(project.run("check --baseline .git/old .").code, 0);

    // A unit that is renamed is no new place.
    fs::rename(project.path("one"), project.path("another")).unwrap();
    let outcome = project.run("check --baseline .git/known .");
    assert!(
        outcome.code == 0 && outcome.stdout.contains("The baseline hides 1 finding."),
        "{}",
        outcome.stdout
    );
    let second = "    - {type: prometheus, metadata: {serverAddress: 'http://a.example.com', query: up, threshold: 5}}\n---";
    let project = project.with_base(&unquoted().replace("---", second));
    assert_eq!(
        project.faults("--baseline .git/known ."),
        ["error wrong-type base/worker.yaml:14"]
    );
    assert_eq!(project.run("check --baseline base/worker.yaml .").code, 2);
}

#[test]
fn fingerprints_tell_findings_apart_and_outlast_their_lines() {
    let text = unquoted().replace("query: sum(up)", "query: 1");
    let fingerprints = |text: &str| {
        let issues = Project::new().pipe(text, "check --output gitlab -").json();
        let sarif = Project::new().pipe(text, "check --output sarif -").json();
        assert_eq!(
            sarif["runs"][0]["results"][0]["partialFingerprints"]["scaleguard/v1"],
            issues[0]["fingerprint"]
        );
        [0, 1].map(|index| issues[index]["fingerprint"].as_str().unwrap().to_owned())
    };
    let [first, second] = fingerprints(&text);
    assert_ne!(first, second);
    assert_eq!(fingerprints(&format!("# moved\n{text}")), [first, second]);
}

#[test]
fn files_are_left_out_by_flag_configuration_and_gitignore() {
    let project = ["a", "b/deep", "c", "d"]
        .iter()
        .fold(repository(), |project, folder| {
            project.with(&format!("{folder}/w.yaml"), unquoted())
        });
    let project = project
        .with(".gitignore", "/a\n")
        .with(".scaleguard.yaml", "exclude: [b/**]\n");
    assert_eq!(
        project.faults("--exclude ./c ."),
        ["error wrong-type d/w.yaml:13"]
    );
    assert_eq!(project.run("check b/deep").code, 0);
    assert_eq!(project.run("check a/w.yaml").code, 1);
    assert_eq!(project.run("check --exclude [ .").code, 2);
}

#[test]
fn a_run_that_saw_nothing_says_so_and_names_the_templates() {
    let project = repository()
        .with_chart()
        .with(
            "chart/templates/scaling.yaml",
            format!("{{{{- range .Values.queues }}}}\n{TEMPLATE}{{{{- end }}}}\n"),
        )
        .with("roles/worker.yaml.j2", TEMPLATE);
    let outcome = project.run("check .");
    assert!(
        outcome.code == 0 && outcome.stdout.starts_with("Found no KEDA object"),
        "{}",
        outcome.stdout
    );
    assert!(
        outcome
            .stdout
            .contains("chart/templates/scaling.yaml and roles/worker.yaml.j2"),
        "{}",
        outcome.stdout
    );
    assert_eq!(project.run("check --deny-unchecked .").code, 1);
    assert_eq!(project.with_chart().run("check --deny-unchecked .").code, 0);
}

#[test]
fn a_command_for_a_ci_runner_stays_text() {
    let name = "##[error]a ##vso[task.complete]";
    let project = Project::new().with(
        &format!("{name}.yaml"),
        valid()
            .replace("\"5\"", &format!("'{name}'"))
            .replace("sum(up)", "1"),
    );
    for command in ["text", "json", "sarif", "github", "gitlab", "junit"]
        .map(|format| format!("check -o {format} ."))
        .into_iter()
        .chain(["fix --diff .".into()])
    {
        let shown = project.run(&command).transcript();
        assert!(
            shown.contains("error") && !shown.contains("##[") && !shown.contains("##vso["),
            "{shown}"
        );
    }
    assert_eq!(
        project.report(".")["findings"][0]["file"],
        format!("{name}.yaml")
    );
}

#[test]
fn an_exception_that_has_expired_is_noted() {
    let exceptions = "exceptions: [{rules: [wrong-type], expires: '2020-01-01'}]\n";
    let project = repository()
        .with("a.yaml", unquoted())
        .with(".scaleguard.yaml", exceptions);
    let outcome = project.run("check --keda-version 2.20 --output json .");
    assert!(
        outcome.code == 1 && outcome.stderr.contains("expired on 2020-01-01"),
        "{}",
        outcome.stderr
    );
    assert_eq!(
        outcome.json()["summary"]["notes"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn an_upgrade_reports_only_what_it_brings() {
    let project = repository()
        .with_base(&unquoted().replace("  triggers:", "  cooldownPeriod: -1\n  triggers:"));
    assert_eq!(project.run("check --upgrade-to 2.20 .").code, 2);
    let found = project.faults("--keda-version 2.19 --upgrade-to 2.20 .");
    assert!(
        found.len() == 1 && found[0].ends_with("base/worker.yaml:8"),
        "{found:?}"
    );
}

#[test]
fn a_baseline_does_not_hide_a_fault_that_has_spread() {
    let broken = authenticated();
    let mend = "- {op: remove, path: /spec/triggers/0/authenticationRef}\n";
    let overlays = || {
        repository()
            .with_base(&broken)
            .with_overlay("staging", "")
            .with_patch("production", mend)
    };
    let with_flux = overlays()
        .with("clusters/staging/apps.yaml", flux("apps", "./staging", ""))
        .with(
            "clusters/production/apps.yaml",
            flux("apps", "./production", ""),
        );
    for project in [overlays(), with_flux] {
        let baseline = project.run("check -o json .").stdout;
        let project = project.with(".git/baseline.json", baseline);
        assert_eq!(project.run("check --baseline .git/baseline.json .").code, 0);
        let spread = project
            .with_overlay("production", "")
            .run("check --baseline .git/baseline.json .");
        assert!(
            spread.code == 1 && spread.stdout.contains("production"),
            "{}",
            spread.transcript()
        );
    }
}

/// The format is a promise: what a release wrote must match in every later one.
#[test]
fn a_stored_fingerprint_matches_until_its_fault_is_gone() {
    let finding = json!({
        "rule": "wrong-type", "severity": "error", "impact": "broken",
        "kind": "ScaledObject", "namespace": "default", "name": "worker",
        "path": "spec.triggers[0].metadata.threshold", "message": "in other words", "help": "",
        "file": "worker.yaml", "line": 13, "column": 9,
        "unit": "worker.yaml", "units": ["worker.yaml"], "fingerprint": "d3e4f3f0a9f3fe93:1",
    });
    let baseline = json!({"findings": [finding], "units": [], "summary": {}});
    let project = repository().with(".git/known", baseline.to_string());
    let check = "check --baseline .git/known .";
    let project = project.with("worker.yaml", unquoted());
    let hidden = project.run(check);
    assert!(
        hidden.code == 0 && !hidden.stderr.contains("baseline"),
        "{}",
        hidden.transcript()
    );
    let mended = project.with("worker.yaml", valid()).run(check);
    assert!(
        mended
            .stderr
            .contains("the baseline has 1 finding that this run did not find")
    );
}
