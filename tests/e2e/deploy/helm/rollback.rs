//! A rollback is not refused, whatever it brings back.

use serde_json::json;

use super::{
    chart::{Warnings, deploy},
    outdated,
};
use crate::{
    fixtures::{dependencies, scaled_object, secret, stream, trigger_using, worker},
    harness::{Namespace, shared},
    verdicts::rules::namespace_with,
};

pub fn set_mode(namespace: &Namespace, mode: &str) {
    let labels = json!({"metadata": {"labels": {"scaleguard.io/mode": mode}}});
    shared().cluster.api(
        &format!("PATCH /api/v1/namespaces/{}", namespace.name),
        &labels,
    );
}

#[test]
fn a_rollback_to_a_broken_revision_only_warns() {
    let roll_back = |driver, mode| {
        let namespace = namespace_with(dependencies());
        set_mode(&namespace, "warn");
        let broken = scaled_object("worker", [json!({"type": "cron", "metadata": {}})]);
        deploy(&namespace, [broken]).env("HELM_DRIVER", driver).ok();
        set_mode(&namespace, mode);
        deploy(&namespace, [worker()])
            .env("HELM_DRIVER", driver)
            .passes();
        namespace
            .helm(&["rollback", "shop"])
            .env("HELM_DRIVER", driver)
            .run()
    };
    roll_back("secret", "strict")
        .warned()
        .says("in a Helm rollback");
    // Only a release in a Secret is read, so here a rollback looks like any other update.
    roll_back("configmap", "enforce")
        .warned()
        .says("may be a rollback");
    roll_back("configmap", "strict").denied();
}

#[test]
fn a_refused_upgrade_rolls_itself_back() {
    let namespace = namespace_with(dependencies());
    deploy(&namespace, [worker()]).passes();
    deploy(
        &namespace,
        [scaled_object("worker", [trigger_using("auht")])],
    )
    .args(["--rollback-on-failure"])
    .run()
    .denied()
    .says("has been rolled back");
}

#[test]
fn a_rollback_that_was_interrupted_excuses_no_person_and_soon_no_tool() {
    let namespace = namespace_with(dependencies());
    deploy(&namespace, [worker()]).passes();
    let label = |labels| {
        let record = secret("sh.helm.release.v1.shop.v1", "release");
        (shared().cluster).patch(
            &namespace.name,
            &record,
            json!({"metadata": {"labels": labels}}),
        );
    };
    let change = |manager| {
        let patch = [
            "patch",
            "so",
            "worker",
            "--type=merge",
            "--dry-run=server",
            manager,
        ];
        let kubectl = namespace.kubectl(&patch).args(["--patch-file=/dev/stdin"]);
        kubectl.stdin(&stream([outdated()])).run()
    };
    label(json!({"status": "pending-rollback"}));
    change("--field-manager=helm")
        .warned()
        .says("in a Helm rollback");
    change("--field-manager=kubectl-patch").denied();
    label(json!({"createdAt": "1700000000", "modifiedAt": "1700000000"}));
    change("--field-manager=helm").denied();
}
