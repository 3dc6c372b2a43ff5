use insta::assert_snapshot;

use crate::{Project, VALID, unquoted, valid};

const NONE: [&str; 0] = [];

const AUTHENTICATION: &str = "apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: metrics}
spec:
  secretTargetRef: [{parameter: ca, name: metrics, key: ca}]
";

fn authenticated() -> String {
    valid().replace(
        "      metadata:\n",
        "      authenticationRef: {name: metrics}\n      metadata:\n",
    )
}

#[test]
fn diagnostics_show_the_place_and_the_fix() {
    let faulty = authenticated()
        .replace(
            "{name: metrics}",
            "{name: metrcs, namespace: shop} # shared",
        )
        .replace("\"5\"", "5")
        .replace(
            "  triggers:",
            "  pollingIntervall: 10\n  maxReplicaCount: 50\n  maxReplicaCount: 5\n  triggers:",
        );
    let project = Project::new()
        .with("app/worker.yaml", faulty)
        .with("app/auth.yaml", AUTHENTICATION)
        .with(
            "broken.yaml",
            "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n    namespace: shop\n",
        )
        .with(
            "old.yaml",
            VALID
                .replace("keda.sh", "keda.k8s.io")
                .replace("    name:", "    deploymentName:"),
        )
        .with("values.yaml", "replicas: 2\n");
    assert_snapshot!(project.run("check .").transcript());
}

#[test]
fn the_exit_code_tells_findings_from_failure() {
    let harmless = valid().replace(
        "  triggers:",
        "  maxReplicaCount: 5\n  maxReplicaCount: 5\n  triggers:",
    );
    let project = Project::new()
        .with("valid.yaml", valid())
        .with("warning.yaml", harmless)
        .with("error.yaml", unquoted());
    for (arguments, code) in [
        ("check --deny-warnings valid.yaml", 0),
        ("check warning.yaml", 0),
        ("check --deny-warnings warning.yaml", 1),
        ("check error.yaml", 1),
        ("check valid.yaml absent.yaml", 2),
        ("check --config absent.yaml valid.yaml", 2),
        ("check --keda-version next valid.yaml", 2),
        ("check --context production valid.yaml", 2),
        ("check --cluster --kubeconfig absent valid.yaml", 2),
        ("check", 2),
    ] {
        assert_eq!(project.run(arguments).code, code, "{arguments}");
    }
    assert!(
        project
            .run("check absent.yaml")
            .stderr
            .starts_with("error: cannot read absent.yaml")
    );
}

#[test]
fn a_missing_secret_is_an_error_only_if_the_files_are_complete() {
    let project = Project::new()
        .with("a.yaml", authenticated())
        .with("b.yaml", AUTHENTICATION);
    assert_eq!(project.run("check a.yaml").code, 1);
    assert_eq!(project.run("check a.yaml b.yaml").code, 0);
    assert_eq!(project.run("check b.yaml a.yaml").code, 0);
    assert_eq!(project.run("check --complete a.yaml b.yaml").code, 1);
}

#[test]
fn the_namespace_flag_is_for_objects_that_name_none() {
    let in_shop = AUTHENTICATION.replace("{name: metrics}", "{name: metrics, namespace: shop}");
    let project = Project::new()
        .with("a.yaml", authenticated())
        .with("b.yaml", in_shop);
    assert_eq!(project.run("check .").code, 1);
    assert_eq!(project.run("check --namespace shop .").code, 0);
}

#[test]
fn the_configuration_sets_the_level_of_these_rules_too() {
    let project = Project::new()
        .with("a.yaml", unquoted())
        .with("b.yaml", "a: [")
        .with("config", "rules: {wrong-type: warn, invalid-yaml: off}");
    assert_eq!(
        project.findings("--config config a.yaml b.yaml"),
        ["warning wrong-type a.yaml:13:9"]
    );
}

#[test]
fn a_folder_may_hold_what_is_not_a_manifest() {
    let template = VALID.replace("\"5\"", "{{ .Values.threshold }}");
    let project = Project::new()
        .with("base/worker.YML", valid())
        .with("base/README.md", "kind: [")
        .with(".git/old.yaml", unquoted())
        .with("chart/Chart.yaml", "apiVersion: v2\nname: worker\n")
        .with("chart/values.yaml", "kind: ScaledObject\n")
        .with(
            "chart/templates/a.yaml",
            VALID.replace("\"5\"", "\"{{ .Values.threshold }}\""),
        )
        .with("ansible/worker.yaml", &template)
        .with("tsconfig.json", "{ // kind of JSON\n")
        .with(
            "overlay/kustomization.yaml",
            "patches:\n  - path: more.yaml\n",
        )
        .with(
            "overlay/more.yaml",
            "apiVersion: keda.sh/v1alpha1\nkind: ScaledObject\nmetadata: {name: worker}\n",
        );
    let summary = "Checked 1 KEDA object in 1 file: no findings. Skipped 7 files that are not manifests. \
        These templates hold KEDA's kinds, but gave no object: ansible/worker.yaml, chart/templates/a.yaml and chart/values.yaml.\n[exit 0]";
    assert_eq!(
        project
            .run("check --no-render --keda-version 2.20 .")
            .transcript(),
        summary
    );

    let named = project.run("check ansible/worker.yaml");
    assert!(
        named.code == 1 && named.stdout.contains("helm template"),
        "{}",
        named.stdout
    );
}

#[test]
fn a_file_that_is_named_twice_is_read_once() {
    let project = Project::new().with("app/a.yaml", valid());
    assert_eq!(project.findings("app ./app/a.yaml app/../app/a.yaml"), NONE);
}

#[test]
fn a_path_with_no_keda_object_says_so() {
    let project = Project::new()
        .with("a.yaml", valid())
        .with("other/b.yaml", "# nothing yet\n");
    let outcome = project.pipe(
        "# nothing yet\n",
        "check --keda-version 2.20 a.yaml other -",
    );
    assert_eq!(
        (outcome.code, outcome.stderr.as_str()),
        (0, "note: no KEDA object in other or standard input\n")
    );
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let project = Project::new();
    std::fs::File::create(project.path("a.yaml"))
        .unwrap()
        .set_len((1 << 30) + 1)
        .unwrap();
    let outcome = project.run("check a.yaml");
    assert!(
        outcome.code == 2 && outcome.stderr.contains("limit of 1 GiB"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn no_line_of_a_secret_and_no_credential_is_printed() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  name: \"hunter2\n";
    let trigger = "{type: redis, metadata: {password: 8675309, pasword: hunter2, address: 'u:hunter2@a', listName: 1}}";
    let list = format!(
        "{{kind: List, items: [{{apiVersion: v1, kind: Secret, metadata: {{name: b}}, stringData: &s {{query: hunter2}}}}, \
         {{kind: ScaledJob, apiVersion: keda.sh/v1alpha1, metadata: {{name: b}}, spec: {{<<: *s, triggers: [{trigger}]}}}}]}} # hunter2"
    );
    let project = Project::new()
        .with("secret.yaml", secret)
        .with("list.yaml", list);
    for command in ["text", "json", "sarif", "github", "gitlab", "junit"]
        .map(|format| format!("check -o {format} ."))
        .into_iter()
        .chain(["fix --diff secret.yaml list.yaml".into()])
    {
        let shown = project.run(&command).transcript();
        assert!(
            shown.contains("secret.yaml") && shown.contains("listName"),
            "{shown}"
        );
        assert!(
            !shown.contains("hunter2") && !shown.contains("8675309"),
            "{shown}"
        );
    }
    let column = project.read("list.yaml").find("listName").unwrap() + 1;
    assert!(
        project
            .run("check list.yaml")
            .stdout
            .contains(&format!("--> list.yaml:1:{column}\n"))
    );
}

#[test]
fn colour_is_for_those_who_ask() {
    let project = Project::new().with("a.yaml", unquoted());
    let is_coloured = |variables: &[&str]| {
        let output = project
            .command("check a.yaml")
            .envs(variables.iter().map(|name| (name, "1")))
            .output();
        output.unwrap().stdout.contains(&0x1b)
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_keeps_the_verdict_and_is_no_error() {
    let project = Project::new().with("a.yaml", unquoted());
    for (arguments, code) in [
        ("check --keda-version 2.20 a.yaml", 1),
        ("rules", 0),
        ("completions bash", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = project.command(arguments).stdout(writer).output().unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(code), Vec::new()),
            "{arguments}"
        );
    }
}
