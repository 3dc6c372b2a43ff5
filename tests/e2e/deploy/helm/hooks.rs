//! Hooks, which are part of a release but carry no mark that says of which.

use serde_json::json;

use super::chart::{Warnings, deploy, hook, renamed};
use crate::{
    fixtures::{
        With, authentication, dependencies, deployment, scaled_object, secret, trigger_using,
        worker,
    },
    harness::eventually,
    verdicts::rules::namespace_with,
};

#[test]
fn dependencies_count_that_a_later_hook_makes() {
    let objects = [
        deployment("worker", json!({})),
        worker(),
        hook(secret("broker", "url"), "post-install"),
        hook(authentication("auth", "broker"), "post-install"),
    ];
    deploy(&namespace_with([]), objects).passes();
}

#[test]
fn a_scaled_object_that_is_a_hook_is_judged_against_its_release() {
    let install = |auth| {
        let scaled = hook(
            scaled_object("worker", [trigger_using(auth)]),
            "pre-install",
        );
        deploy(
            &namespace_with([]),
            dependencies().into_iter().chain([scaled]),
        )
    };
    install("auth").passes();
    install("auht").run().denied().says("did you mean");
}

#[test]
fn a_hook_does_not_conflict_with_an_object_that_it_never_meets() {
    let warm_up = hook(renamed(worker(), "warm-up"), "pre-install")
        .annotated("helm.sh/hook-delete-policy", "hook-succeeded");
    let test = hook(renamed(worker(), "test"), "test");
    let objects = dependencies().into_iter().chain([warm_up, test, worker()]);
    deploy(&namespace_with([]), objects).passes();
}

#[test]
fn a_hook_that_stays_conflicts() {
    let second = hook(renamed(worker(), "second"), "post-install");
    let objects = dependencies().into_iter().chain([second, worker()]);
    deploy(&namespace_with([]), objects)
        .run()
        .denied()
        .says("[target-already-scaled]");
}

#[test]
fn an_authentication_hook_that_helm_makes_again_draws_no_warning() {
    let namespace = namespace_with([]);
    let [deployment, secret, auth] = dependencies();
    let hook = auth.annotated("helm.sh/hook", "pre-install,pre-upgrade");
    let objects = [deployment, secret, hook, worker()];
    deploy(&namespace, objects.clone()).passes();
    let delete = || namespace.kubectl(&["delete", "ta", "auth", "--dry-run=server"]);
    eventually("its user is cached", || {
        delete().ok().contains("auth-in-use")
    });
    deploy(&namespace, objects).passes();
}
