use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{Project, unquoted, valid};

const OUTDATED: &str = "# The worker follows its queue.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef: {name: worker}
  minReplicaCount: 1
  triggers:
    - type: cpu
      metadata:
        type: 'Utilization'
        value: '60'  # agreed with finance

    - type: prometheus
      metadata:
        serverAddress: http://prometheus.example.com:9090
        metricName: up
        query: sum(up)
        threshold: 1.50
";

#[test]
fn rewrites_what_has_one_answer_and_nothing_else() {
    let project = Project::new().with("a.yaml", OUTDATED);
    assert_eq!(
        project.run("fix .").transcript(),
        "Fixed 3 findings in 1 file.\n[exit 0]"
    );
    let expected = OUTDATED
        .replace("        type: 'Utilization'\n", "")
        .replace(
            "type: cpu\n",
            "type: cpu\n      metricType: 'Utilization'\n",
        )
        .replace("        metricName: up\n", "")
        .replace("1.50", "\"1.50\"");
    assert_eq!(project.read("a.yaml"), expected);
    assert_eq!(
        project.run("fix .").transcript(),
        "Nothing to fix in 1 KEDA object.\n[exit 0]"
    );
}

#[test]
fn a_diff_changes_nothing() {
    let project = Project::new().with("a.yaml", OUTDATED);
    assert_snapshot!(project.run("fix --diff a.yaml").transcript());
    assert_eq!(project.read("a.yaml"), OUTDATED);
}

#[test]
fn a_field_that_the_version_still_needs_stays() {
    let project = Project::new().with("a.yaml", OUTDATED);
    project.run("fix --keda-version 2.9 a.yaml");
    assert!(project.read("a.yaml").contains("metricName: up"));
}

#[test]
fn a_misspelt_field_stops_fixes_that_may_depend_on_it() {
    let misspelt = OUTDATED.replace("type: cpu\n", "type: cpu\n      metrictype: Utilization\n");
    let fixed = Project::new().pipe(&misspelt, "fix -");
    assert_eq!(fixed.stdout, misspelt.replace("1.50", "\"1.50\""));
}

#[test]
fn standard_input_goes_to_standard_output() {
    assert_eq!(Project::new().pipe(&unquoted(), "fix -").stdout, valid());
    assert_eq!(Project::new().pipe(&valid(), "fix -").stdout, valid());
}

#[test]
fn what_is_left_undone_is_named() {
    let shared = valid().replace(
        "query: sum(up)",
        "metricName: &name up\n        query: *name",
    );
    let text = format!("{shared}---\na: [\n");
    let outcome = Project::new().pipe(&text, "fix -");
    assert_eq!(outcome.stdout, text);
    assert_snapshot!(format!("{}[exit {}]", outcome.stderr, outcome.code));
}

#[test]
fn a_json_patch_fits_only_the_object_that_it_was_made_for() {
    let project = Project::new()
        .with("a.yaml", OUTDATED)
        .with("b.yaml", OUTDATED.replace("worker", "other"));
    let patch: json_patch::Patch =
        serde_json::from_value(project.run("fix --json-patch a.yaml").json()).unwrap();
    let object = |triggers: [Value; 2]| json!({"spec": {"triggers": triggers}});
    let cpu = json!({"type": "cpu", "metadata": {"type": "Utilization"}});
    let prometheus = json!({"type": "prometheus", "metadata": {"metricName": "up"}});

    let mut stored = object([cpu.clone(), prometheus.clone()]);
    json_patch::patch(&mut stored, &patch).unwrap();
    let mended = [
        json!({"type": "cpu", "metricType": "Utilization", "metadata": {}}),
        json!({"type": "prometheus", "metadata": {}}),
    ];
    assert_eq!(stored, object(mended));

    let mut memory = cpu;
    memory["type"] = json!("memory");
    assert!(json_patch::patch(&mut object([memory, prometheus]), &patch).is_err());
    assert_eq!(project.run("fix --json-patch a.yaml b.yaml").code, 2);
    assert_eq!(project.pipe(&valid(), "fix --json-patch -").stdout, "[]\n");
}

#[cfg(unix)]
#[test]
fn links_and_modes_are_kept() {
    use std::{
        fs::{self, Permissions},
        os::unix::fs::{PermissionsExt, symlink},
    };
    let project = Project::new()
        .with("real/a.yaml", unquoted())
        .with("locked.yaml", unquoted());
    symlink("real/a.yaml", project.path("link.yaml")).unwrap();
    fs::set_permissions(project.path("real/a.yaml"), Permissions::from_mode(0o640)).unwrap();
    fs::set_permissions(project.path("locked.yaml"), Permissions::from_mode(0o444)).unwrap();

    let outcome = project.run("fix locked.yaml link.yaml");
    assert!(
        outcome.code == 2 && outcome.stderr.contains("locked.yaml: it is read-only"),
        "{}",
        outcome.stderr
    );
    assert_eq!(
        (project.read("locked.yaml"), project.read("real/a.yaml")),
        (unquoted(), valid())
    );
    assert!(project.path("link.yaml").is_symlink());
    assert_eq!(
        fs::metadata(project.path("real/a.yaml"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    assert_eq!(fs::read_dir(project.path("real")).unwrap().count(), 1);
}

#[test]
fn a_number_loses_its_quotes_and_a_word_gets_kedas_spelling() {
    let kafka = |interval: &str, sasl: &str| {
        let trigger = format!(
            "  pollingInterval: {interval}\n  triggers:\n    - type: kafka\n      authenticationRef: {{name: a}}\n      \
             metadata: {{bootstrapServers: \"a.b:1\", consumerGroup: a, tls: \"true\", sasl: {sasl}}}\n"
        );
        valid().replace("  triggers:\n", &trigger)
    };
    let project = Project::new().with("a.yaml", kafka("\"15\"", "SCRAM-SHA-512"));
    assert_eq!(project.run("fix a.yaml").code, 0);
    assert_eq!(project.read("a.yaml"), kafka("15", "SCRAM-SHA-512"));
    assert_eq!(project.run("fix --keda-version 2.20 a.yaml").code, 0);
    assert_eq!(project.read("a.yaml"), kafka("15", "\"scram_sha512\""));
    // It would change how the trigger connects, so it is only advised.
    assert!(
        project
            .run("check a.yaml")
            .stdout
            .contains("help: write `enable`\n")
    );

    let guess = kafka("15", "scram_sha511");
    assert_eq!(
        Project::new()
            .pipe(&guess, "fix --keda-version 2.20 -")
            .stdout,
        guess
    );
}
