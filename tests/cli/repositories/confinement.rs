//! What a repository cannot make `check` do.

use std::{net::TcpListener, os::unix::fs::symlink, process::Child, thread, time::Duration};

use super::*;

const PRIVATE: &str = "not-in-the-repository";

#[test]
fn nothing_outside_the_repository_is_read() {
    let outside = Project::new()
        .with("private.yaml", format!("scaling: {{limit: {PRIVATE}}}\n"))
        .with_base(&valid().replace("prometheus\n", &format!("{PRIVATE}\n")));
    let way = format!("../../{}", outside.path("").file_name().unwrap().display());
    let copied = format!(
        "configMapGenerator: [{{name: a, Files: [v={way}/private.yaml]}}]\n\
         replacements: [{{source: {{name: a, fieldPath: data.v}}, targets: [{{select: {{kind: ScaledObject}}, fieldPaths: [spec.triggers.0.type]}}]}}]\n"
    );
    let linked = repository().with_chart();
    fs::remove_file(linked.path("chart/values.yaml")).unwrap();
    symlink(
        outside.path("private.yaml"),
        linked.path("chart/values.yaml"),
    )
    .unwrap();
    let in_git = repository()
        .with_chart()
        .with(".git/config", format!("scaling: {{limit: {PRIVATE}}}\n"));
    let with_values = |project: Project, file: &str| {
        project.with(
            "a/release.yaml",
            helm_release(
                "a",
                &format!("{OWN_CHART}, valuesFiles: [chart/values.yaml, {file}]"),
                "",
            ),
        )
    };
    for project in [
        repository().with_base(&valid()).with_overlay("a", &copied),
        repository()
            .with_base(&valid())
            .with_overlay("a", &format!("Bases: [{way}/base]\n")),
        repository().with_base(&valid()).with_overlay(
            "a",
            &format!("ba\u{17f}es: [{way}/base]\ncomponents: [{way}/base]\n"),
        ),
        with_values(
            repository().with_chart(),
            &format!("chart/{way}/private.yaml"),
        ),
        with_values(in_git, ".git/config"),
        linked,
    ] {
        let shown = project.run("check .").transcript();
        assert!(
            !shown.contains(PRIVATE) && shown.contains("unchecked"),
            "{shown}"
        );
    }
}

#[test]
fn no_tool_reaches_the_network() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let inflator = format!(
        "apiVersion: builtin\nkind: HelmChartInflationGenerator\nmetadata: {{name: a}}\nname: other\nrepo: {url}\n"
    );
    // Nothing but the filter on sockets stops this one: the field is kustomize's, in a spelling that Go takes for it.
    let unforeseen = format!(
        "apiVersion: builtin\nkind: PatchStrategicMergeTransformer\nmetadata: {{name: a}}\npath\u{17f}: ['{url}/patch.yaml']\n"
    );
    let mut project = repository()
        .with_chart()
        .with(
            "chart/values.schema.json",
            format!(r#"{{"$ref": "{url}/schema.json"}}"#),
        )
        .with("release.yaml", helm_release("a", OWN_CHART, ""))
        .with_base(&valid())
        .with_overlay(
            "envs",
            &format!("configMapGenerator: [{{name: a, envs: ['{url}/a.env?ref=main']}}]\n"),
        )
        .with_overlay("inflated", "generators: [chart.yaml]\n")
        .with("inflated/chart.yaml", inflator);
    if cfg!(target_os = "linux") {
        project = project
            .with_overlay("unforeseen", "transformers: [a.yaml]\n")
            .with("unforeseen/a.yaml", unforeseen);
    }
    assert_ne!(
        project.report("--render-timeout 10 .")["summary"]["objects"],
        0
    );
    assert!(listener.accept().is_err());
    assert_eq!(fs::read_dir(project.path("inflated")).unwrap().count(), 2);
}

/// Starts `check` with a helm that leaves a child behind, and gives that child's id once it runs.
fn with_slow_helm(arguments: &str) -> (Project, Child, String) {
    let project = repository().with_chart().with(".git/tmp/.keep", "");
    let id = project.path(".git/id");
    let project = project.with_program(
        "helm",
        &format!(
            "sleep 600 &\necho $! >{0}.new\nmv {0}.new {0}\nwait",
            id.display()
        ),
    );
    let child = project
        .command(arguments)
        .env("TMPDIR", project.path(".git/tmp"))
        .spawn()
        .unwrap();
    eventually(|| id.exists());
    let id = project.read(".git/id").trim().to_owned();
    (project, child, id)
}

fn eventually(holds: impl Fn() -> bool) {
    assert!((0..1200).any(|_| {
        thread::sleep(Duration::from_millis(50));
        holds()
    }));
}

fn has_ended(id: &str) -> bool {
    let state = Command::new("ps")
        .args(["-o", "stat=", "-p", id])
        .output()
        .unwrap()
        .stdout;
    matches!(state.trim_ascii(), [] | [b'Z', ..])
}

#[test]
fn a_signal_leaves_no_file_and_no_process() {
    let (project, mut child, id) = with_slow_helm("check .");
    let modes = || {
        Vec::from_iter(
            fs::read_dir(project.path(".git/tmp"))
                .unwrap()
                .map(|entry| entry.unwrap().metadata().unwrap())
                .filter(|own| own.is_dir())
                .map(|own| own.permissions().mode() & 0o777),
        )
    };
    assert_eq!(modes(), [0o700]);
    project.tool(&format!("kill -TERM {}", child.id()));
    assert_eq!(child.wait().unwrap().code(), Some(143));
    assert_eq!(modes(), [0; 0]);
    eventually(|| has_ended(&id));
}

#[test]
fn a_tool_that_hangs_is_ended_with_its_children() {
    let (_project, child, id) = with_slow_helm("check --render-timeout 2 .");
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("helm took longer than 2 s"));
    eventually(|| has_ended(&id));
}

#[test]
fn what_refers_to_itself_ends() {
    let renamed = flux(
        "'app${N}'",
        "./app",
        "  postBuild: {substitute: {N: 'x${N}'}}\n",
    );
    let own = "apiVersion: v2\nname: worker\nversion: 1.0.0\ndependencies: [{name: a, repository: 'file://.'}, {name: b, repository: 'file://.'}]\n";
    let growing = flux(
        "app",
        "./app",
        &format!("  postBuild: {{substitute: {{A: {}}}}}\n", "a".repeat(100)),
    );
    let nested = format!("'{}a{}'", "${A//a/".repeat(6), "}".repeat(6));
    for (project, reason) in [
        (
            repository()
                .with("app/flux.yaml", renamed)
                .with("app/a.yaml", valid()),
            "without end",
        ),
        (
            repository().with_chart().with("chart/Chart.yaml", own),
            "depends on itself",
        ),
        (
            repository()
                .with("flux.yaml", growing)
                .with("app/a.yaml", valid().replace("sum(up)", &nested)),
            "too much text",
        ),
        (
            repository()
                .with_base(&valid())
                .with_overlay("a", "bases: [../b]\n")
                .with("b/kustomization.yaml", "resources: [../a]\n"),
            "cycle detected",
        ),
    ] {
        let shown = project.run("check .").transcript();
        assert!(shown.contains(reason), "{reason}: {shown}");
    }
}
