//! kubectl's ways of applying, where a dependency may come later in the same run.

use std::fs;

use serde_json::json;

use crate::{fixtures::*, harness::scratch, verdicts::rules::namespace_with};

#[test]
fn kustomize_is_told_the_ways_out_and_the_annotation_is_one() {
    let folder = scratch();
    fs::write(folder.join("kustomization.yaml"), "resources: [all.yaml]").unwrap();
    let run = |command, scaled| {
        fs::write(
            folder.join("all.yaml"),
            stream(dependencies().into_iter().chain([scaled])),
        )
        .unwrap();
        namespace_with([])
            .kubectl(&[command, "-k"])
            .args([&folder])
            .run()
    };
    let declared = worker().annotated("scaleguard.io/expects", "TriggerAuthentication/auth");

    run("apply", worker())
        .denied()
        .says("put that first")
        .says(r#"scaleguard.io/expects: "TriggerAuthentication/auth""#);
    run("apply", declared.clone())
        .warned()
        .says("declares that it is coming");
    run("diff", worker()).denied();
    assert_eq!(
        run("diff", declared).says("+kind: ScaledObject").code,
        Some(1)
    );
}

#[test]
fn a_dry_run_counts_for_that_users_dry_runs_alone() {
    let namespace = namespace_with([deployment("worker", json!({}))]);
    let all = stream([
        secret("broker", "url"),
        authentication("auth", "broker"),
        worker(),
    ]);
    for flags in [
        &["apply", "--dry-run=server"][..],
        &["apply", "--dry-run=server", "--server-side"],
    ] {
        namespace
            .kubectl(flags)
            .args(["-f", "-"])
            .stdin(&all)
            .run()
            .warned()
            .says("only dry-run");
    }
    assert_eq!(
        namespace
            .kubectl(&["diff", "-f", "-"])
            .stdin(&all)
            .run()
            .omits("denied")
            .code,
        Some(1)
    );

    let alone = stream([worker()]);
    let colleague = [
        "apply",
        "--dry-run=server",
        "--as=colleague",
        "--as-group=system:masters",
        "-f",
        "-",
    ];
    namespace
        .kubectl(&colleague)
        .stdin(&alone)
        .run()
        .denied()
        .says("[auth-not-found]");
    namespace.apply(&alone).denied().says("[auth-not-found]");
    namespace
        .kubectl(&["apply", "--server-side", "-f", "-"])
        .stdin(&all)
        .run()
        .quiet();
}

#[test]
fn a_denial_does_not_make_force_delete_the_live_object() {
    let namespace = namespace_with(dependencies());
    namespace.apply(&stream([worker()])).quiet();
    let broken = stream([scaled_object("worker", [trigger_using("gone")])]);
    namespace
        .kubectl(&["apply", "--force", "-f", "-"])
        .stdin(&broken)
        .run()
        .denied();
    namespace.kubectl(&["get", "so", "worker"]).ok();
}

#[test]
fn a_dry_run_is_compared_with_the_ones_before_it_but_never_denied_for_them() {
    let sharing = |name| {
        let labels = json!({"app": "shop"});
        let spec = json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}});
        deployment(name, json!({})).with(json!({"spec": spec}))
    };
    let namespace = namespace_with([sharing("worker"), sharing("mailer")]);
    let dry_run = |object: serde_json::Value| {
        let apply = namespace.kubectl(&["apply", "--dry-run=server", "-f", "-"]);
        apply.stdin(&object.to_string()).run()
    };
    let worker = scaled_object("worker", [plain_trigger()]);
    dry_run(worker.clone()).ok().omits("overlapping-selectors");
    dry_run(worker.with(json!({"metadata": {"name": "renamed"}}))).ok();
    crate::harness::eventually("both Deployments are cached", || {
        dry_run(scaled_object("mailer", [plain_trigger()]))
            .ok()
            .contains("overlapping-selectors")
    });
}
