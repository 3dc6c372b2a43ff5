//! A rollback is never refused, whatever it brings back.

use serde_json::json;

use super::{
    chart::{Warnings, deploy},
    outdated,
};
use crate::{
    fixtures::{dependencies, scaled_object, trigger_using, worker},
    harness::{Namespace, shared},
    rules::namespace_with,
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
    for (driver, reason) in [
        ("secret", "in a Helm rollback"),
        ("configmap", "may be a rollback"),
    ] {
        let namespace = namespace_with(dependencies());
        set_mode(&namespace, "warn");
        deploy(&namespace, [outdated()])
            .env("HELM_DRIVER", driver)
            .ok();
        set_mode(&namespace, "strict");
        deploy(&namespace, [worker()])
            .env("HELM_DRIVER", driver)
            .passes();

        namespace
            .helm(&["rollback", "shop"])
            .env("HELM_DRIVER", driver)
            .warns_of("deprecated-metric-name")
            .says(reason);
    }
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
