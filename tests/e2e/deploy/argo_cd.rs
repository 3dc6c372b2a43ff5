//! Argo CD's requests, replayed with kubectl, whose code Argo CD applies with.

use serde_json::{Value, json};

use crate::{
    deploy::helm::{chart::hook, moved_to_env, outdated, rollback::set_mode, shop},
    fixtures::{With, dependencies, scaled_object, stream, trigger_using, worker},
    harness::{Namespace, Outcome},
    verdicts::rules::namespace_with,
};

const CONTROLLER: &str = "system:serviceaccount:argocd:argocd-application-controller";
const REMOTE: &str = "system:serviceaccount:kube-system:argocd-manager";
const IMPERSONATED: &str = "system:serviceaccount:shop:deployer";

const MANAGER: &str = "--field-manager=argocd-controller";
const APPLY: &[&str] = &["apply", MANAGER];
const SERVER_SIDE: &[&str] = &["apply", "--server-side", "--force-conflicts", MANAGER];
const DIFF: &[&str] = &[
    "apply",
    "--server-side",
    "--force-conflicts",
    MANAGER,
    "--dry-run=server",
];
/// What `Replace=true` does with a new object.
const CREATE: &[&str] = &["create", "--field-manager="];

const WAIVED: &str = "since Argo CD may be about to fix it";

fn by_annotation(object: Value) -> Value {
    object.annotated(
        "argocd.argoproj.io/tracking-id",
        "shop:keda.sh/ScaledObject:shop/worker",
    )
}

/// Any chart may set this label too, so it tells nothing.
fn by_label(object: Value) -> Value {
    object.with(json!({"metadata": {"labels": {"app.kubernetes.io/instance": "shop"}}}))
}

/// Built-in kinds go first. Custom ones go by name, whatever their kind.
fn send(
    namespace: &Namespace,
    user: &str,
    verb: &[&str],
    objects: impl IntoIterator<Item = Value>,
) -> Outcome {
    let mut objects = Vec::from_iter(objects);
    objects.sort_by_key(|object| {
        (
            object["apiVersion"] == "keda.sh/v1alpha1",
            object["metadata"]["name"].to_string(),
        )
    });
    namespace
        .kubectl(verb)
        .args(["--as", user, "--as-group=system:masters", "-f", "-"])
        .stdin(&stream(objects))
        .run()
}

#[test]
fn a_first_sync_passes_with_any_one_sign_of_argo_cd() {
    let objects = || shop("worker-auth");
    for (user, verb, tracked) in [
        (IMPERSONATED, APPLY, objects().map(by_label)),
        (IMPERSONATED, SERVER_SIDE, objects().map(by_label)),
        (IMPERSONATED, CREATE, objects().map(by_annotation)),
        (CONTROLLER, CREATE, objects().map(by_label)),
        (REMOTE, CREATE, objects().map(by_label)),
    ] {
        send(&namespace_with([]), user, verb, tracked)
            .warned()
            .says(WAIVED);
    }
    send(
        &namespace_with([]),
        IMPERSONATED,
        CREATE,
        objects().map(by_label),
    )
    .denied();
}

#[test]
fn a_server_side_diff_passes_although_it_meets_the_old_objects() {
    let namespace = namespace_with([]);
    send(
        &namespace,
        CONTROLLER,
        SERVER_SIDE,
        shop("auth").map(by_annotation),
    )
    .quiet();
    let next = || moved_to_env().map(by_annotation);
    send(&namespace, CONTROLLER, DIFF, next())
        .warned()
        .says(WAIVED);
    send(&namespace, CONTROLLER, SERVER_SIDE, next()).quiet();
}

#[test]
fn what_the_object_alone_proves_is_denied() {
    send(
        &namespace_with([]),
        CONTROLLER,
        APPLY,
        [by_annotation(outdated())],
    )
    .denied()
    .says("[deprecated-metric-name]");
}

#[test]
fn strict_mode_wants_dependencies_in_an_earlier_wave() {
    let namespace = namespace_with([]);
    set_mode(&namespace, "strict");
    // Argo CD only renders a chart, so there is no release to give a hook the benefit of the doubt.
    for scaled in [worker(), hook(worker(), "post-install")] {
        send(&namespace, CONTROLLER, APPLY, [by_annotation(scaled)])
            .denied()
            .says("[auth-not-found]");
    }
    send(
        &namespace,
        CONTROLLER,
        APPLY,
        dependencies().map(by_annotation),
    )
    .quiet();
    send(&namespace, CONTROLLER, APPLY, [by_annotation(worker())]).quiet();
}

#[test]
fn a_person_who_breaks_a_synced_object_is_denied() {
    let namespace = namespace_with(dependencies());
    send(&namespace, CONTROLLER, APPLY, [by_annotation(worker())]).quiet();
    let patch = scaled_object("worker", [trigger_using("auht")]).to_string();
    namespace
        .kubectl(&[
            "patch",
            "scaledobject",
            "worker",
            "--type=merge",
            "-p",
            &patch,
        ])
        .run()
        .denied();
}
