//! Velero's requests, replayed: plain creates and merge patches, with its labels.

use serde_json::{Value, json};

use crate::{
    deploy::helm::{conflicts::hpa, outdated, rollback::set_mode},
    fixtures::{With, authentication, dependencies, deployment, secret, stream, worker},
    harness::{Namespace, Outcome},
    verdicts::rules::namespace_with,
};

const VELERO: &str = "system:serviceaccount:velero:velero";
const WAIVED: &str = "in a Velero restore";

fn restored(object: Value, restore: &str) -> Value {
    let labels = json!({"velero.io/backup-name": "nightly", "velero.io/restore-name": restore});
    object.with(json!({"metadata": {"labels": labels}}))
}

/// What `--existing-resource-policy=update` sends.
fn patch(namespace: &Namespace, user: &str, object: &Value) -> Outcome {
    namespace
        .kubectl(&[
            "patch",
            "scaledobject",
            "worker",
            "--type=merge",
            "--field-manager=",
        ])
        .args([
            "--as",
            user,
            "--as-group=system:masters",
            "-p",
            &object.to_string(),
        ])
        .run()
}

#[test]
fn a_restore_only_warns_even_in_strict_mode() {
    let namespace = namespace_with([]);
    set_mode(&namespace, "strict");
    // In Velero's order. KEDA's HPA comes back without its owner.
    let backup = [
        secret("broker", "url"),
        deployment("worker", json!({})),
        hpa("keda-hpa-worker"),
        worker(),
        outdated().with(json!({"metadata": {"name": "outdated"}})),
        authentication("auth", "broker"),
    ];
    namespace
        .kubectl(&["create", "--field-manager=", "-f", "-"])
        .stdin(&stream(backup.map(|object| restored(object, "monday"))))
        .ok()
        .says("auth-not-found")
        .says("deprecated-metric-name")
        .says(WAIVED);
}

#[test]
fn the_label_of_an_earlier_restore_excuses_only_velero() {
    let namespace = namespace_with(
        dependencies()
            .into_iter()
            .chain([restored(worker(), "monday")]),
    );
    patch(&namespace, "someone", &outdated()).denied();
    patch(&namespace, VELERO, &restored(outdated(), "monday"))
        .warned()
        .says(WAIVED);

    patch(&namespace, "someone", &worker()).quiet();
    patch(&namespace, "someone", &restored(outdated(), "tuesday"))
        .warned()
        .says(WAIVED);
}
