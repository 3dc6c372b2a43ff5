//! Tools that scaleguard does not know by name, replayed with their field managers and marks.

use std::fs;

use serde_json::{Value, json};

use crate::{
    deploy::helm::{outdated, rollback::set_mode},
    fixtures::*,
    harness::{Namespace, Outcome, scratch},
    verdicts::control::{answer, aside},
    verdicts::rules::namespace_with,
};

const WAIVED: &str = "the tool that applies it may be about to fix it";

/// A correct first deploy, with the ScaledObject before its authentication.
fn deploy(namespace: &Namespace, flags: &[&str], labels: Value) -> Outcome {
    let [deployment, secret, authentication] = dependencies();
    let objects = [secret, deployment, worker(), authentication];
    let objects = objects.map(|object| object.with(json!({"metadata": {"labels": labels}})));
    let kubectl = namespace.kubectl(flags).args(["-f", "-"]);
    kubectl.stdin(&stream(objects)).run()
}

#[test]
fn any_named_manager_may_bring_a_dependency_later_unless_the_mode_is_strict() {
    for manager in ["flux-operator", "timoni", "pulumi-kubernetes-1a2b"] {
        let namespace = namespace_with([]);
        let apply = |dry_run| {
            let flags = [
                "apply",
                "--server-side",
                "--field-manager",
                manager,
                dry_run,
            ];
            deploy(&namespace, &flags, json!({}))
        };
        set_mode(&namespace, "strict");
        apply("--dry-run=server").denied().says("[auth-not-found]");
        set_mode(&namespace, "enforce");
        apply("--dry-run=none").warned().says(WAIVED);
    }
}

#[test]
fn a_request_with_no_manager_is_a_tools_only_if_it_has_a_tools_marks() {
    let create = |manager, labels| deploy(&namespace_with([]), &["create", manager], labels);
    let kapp = json!({"kapp.k14s.io/app": "1766"});
    create("--field-manager=", kapp.clone())
        .warned()
        .says(WAIVED);
    create("--field-manager=", json!({})).denied();
    create("--field-manager=kubectl-create", kapp).denied();
}

#[test]
fn the_configuration_can_liken_a_manager_to_kubectl() {
    let (namespace, config) = (namespace_with([]), scratch().join("config.yaml"));
    fs::write(&config, "kubectlManagers: [deploy-script]").unwrap();
    let replica = aside(&["--config", config.to_str().unwrap()]);
    let is_allowed = |manager| {
        let options = json!({"request": {"options": {"fieldManager": manager}}});
        answer(&replica, review(&namespace.name, &worker()).with(options))["allowed"] == true
    };
    assert_eq!(["deploy-script", "timoni"].map(is_allowed), [false, true]);
}

#[test]
fn a_deprecation_only_warns_in_an_object_that_a_controller_owns() {
    let namespace = namespace_with([deployment("worker", json!({}))]);
    let create = |controller: bool| {
        let owner = json!({
            "apiVersion": "flagger.app/v1beta1",
            "kind": "Canary",
            "name": "shop",
            "uid": "1",
            "controller": controller,
        });
        let object = outdated().with(json!({"metadata": {"ownerReferences": [owner]}}));
        let kubectl = namespace.kubectl(&["create", "--field-manager=", "-f", "-"]);
        kubectl.stdin(&stream([object])).run()
    };
    create(false).denied().says("[deprecated-metric-name]");
    create(true).warned().says("a controller owns the object");
}
