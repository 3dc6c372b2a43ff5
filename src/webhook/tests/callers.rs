//! Who may be denied.

use jiff::Timestamp;

use super::*;
use crate::engine::policy::Level;

const DENIED: &str = "denied auth-not-found";

fn labelled(object: &str, label: &str) -> String {
    marked(object, json!({"labels": {label: "shop"}}))
}

fn owned(object: &str, controller: bool) -> String {
    let owner = json!({"kind": "Canary", "name": "shop", "controller": controller});
    marked(object, json!({"ownerReferences": [owner]}))
}

/// A record that Helm wrote this many seconds ago.
fn aged(record: &str, seconds: i64) -> String {
    let written = (Timestamp::now().as_second() - seconds).to_string();
    marked(record, json!({"labels": {"createdAt": written}}))
}

#[tokio::test]
async fn order_excuses_every_tool_but_kubectl_unless_the_mode_is_strict() {
    let (plain, flux) = (using(&["auth"]), "kustomize.toolkit.fluxcd.io/name");
    for (manager, object, waiver) in [
        ("kubectl", plain.clone(), None),
        ("kubectl-client-side-apply", labelled(&plain, flux), None),
        ("kubectl-edit", of_release(&plain), None),
        ("kubectl-replace", owned(&plain, true), None),
        ("", plain.clone(), None),
        ("", labelled(&plain, "app.kubernetes.io/instance"), None),
        ("", owned(&plain, false), None),
        ("", owned(&plain, true), Some("tool")),
        ("", labelled(&plain, "kapp.k14s.io/app"), Some("tool")),
        (
            "",
            labelled(&plain, "app.kubernetes.io/managed-by"),
            Some("tool"),
        ),
        ("", labelled(&plain, flux), Some("flux")),
        ("kustomize-controller", plain.clone(), Some("flux")),
        ("argocd-controller", plain.clone(), Some("argo-cd")),
        ("Terraform", plain.clone(), Some("tool")),
        ("never-heard-of", of_release(&plain), Some("tool")),
        ("kubectlike", plain.clone(), Some("tool")),
    ] {
        let verdict = Scene::new("").await.verdict(&object, by(manager)).await;
        let waived = waiver.map(|waiver| format!("would-deny auth-not-found={waiver}"));
        assert_eq!(
            verdict,
            waived.unwrap_or(DENIED.into()),
            "{manager} {object}"
        );

        let strict = Scene::new(&in_mode("strict")).await;
        assert_eq!(strict.verdict(&object, by(manager)).await, DENIED);
        let verdict = strict.verdict(&deprecated(), by(manager)).await;
        assert_eq!(verdict, "denied deprecated-metric-name");
    }
}

#[tokio::test]
async fn argo_cd_is_known_by_its_user_under_kubectls_name() {
    let mut request = by("kubectl-client-side-apply");
    request["userInfo"] =
        json!({"username": "system:serviceaccount:argocd:argocd-application-controller"});
    let verdict = Scene::new("")
        .await
        .verdict(&using(&["auth"]), request)
        .await;
    assert_eq!(verdict, "would-deny auth-not-found=argo-cd");
}

#[tokio::test]
async fn the_configuration_can_liken_a_manager_to_kubectl() {
    let config = Config {
        kubectl_managers: vec!["deploy-script".into()],
        ..Config::default()
    };
    let (scene, object) = (Scene::configured("", config).await, using(&["auth"]));
    assert_eq!(scene.verdict(&object, by("deploy-script")).await, DENIED);
    assert_ne!(scene.verdict(&object, by("deploy")).await, DENIED);
}

#[tokio::test]
async fn a_controllers_object_is_denied_for_a_breakage_but_not_for_a_deprecation() {
    let scene = Scene::new(&in_mode("strict")).await;
    let impossible = deprecated().replace("triggers:", "minReplicaCount: 101, triggers:");
    for (object, expected) in [
        (
            owned(&deprecated(), true),
            "would-deny deprecated-metric-name=controlled",
        ),
        (owned(&deprecated(), false), "denied deprecated-metric-name"),
        (owned(&impossible, true), "denied invalid-replica-counts"),
    ] {
        assert_eq!(scene.verdict(&object, by("manager")).await, expected);
    }
}

#[tokio::test]
async fn a_rollback_excuses_only_a_tool_and_only_while_it_runs() {
    let (object, old) = (of_release(&deprecated()), of_release(&using(&["auth"])));
    let rollback = record("pending-rollback", &deprecated());
    for (manager, seconds, expected) in [
        ("helm", 600, "would-deny deprecated-metric-name=rollback"),
        ("helm", 86_400, "denied deprecated-metric-name"),
        (
            "kustomize-controller",
            86_400,
            "denied deprecated-metric-name",
        ),
        ("kubectl-patch", 0, "denied deprecated-metric-name"),
    ] {
        let scene = Scene::new(&aged(&rollback, seconds)).await;
        let mut request = update_of(&old);
        json_patch::merge(&mut request, &by(manager));
        assert_eq!(scene.verdict(&object, request).await, expected, "{manager}");
    }
}

#[tokio::test]
async fn a_release_that_was_interrupted_long_ago_brings_nothing() {
    let whole = using(&["auth"]) + &auth() + &broker("url");
    let scene = Scene::new(&aged(&record("pending-upgrade", &whole), 86_400)).await;
    let verdict = scene
        .verdict(&of_release(&using(&["auth"])), by("timoni"))
        .await;
    assert_eq!(verdict, "would-deny auth-not-found=tool");
}

#[tokio::test]
async fn a_variable_counts_whether_the_release_or_the_stored_workload_has_it() {
    let metadata = "{queueName: jobs, mode: QueueLength, value: '5', hostFromEnv: URL}";
    let scaled = scaled_object(&format!(
        "triggers: [{{type: rabbitmq, metadata: {metadata}}}]"
    ));
    let with = |name| {
        deployment(&format!(
            "containers: [{{env: [{{name: {name}, value: 'amqp://a.b'}}]}}]"
        ))
    };
    for (planned, stored, expected) in [
        ("URL", "OLD", "allowed"),
        ("OLD", "URL", "allowed"),
        ("OLD", "OLD", "denied env-variable-missing"),
    ] {
        let release = record("pending-upgrade", &(with(planned) + &scaled));
        let scene = Scene::new(&(with(stored) + &release)).await;
        let verdict = scene.verdict(&of_release(&scaled), by("helm")).await;
        assert_eq!(verdict, expected, "{planned} over {stored}");
    }
}

#[tokio::test]
async fn a_hook_that_is_made_again_is_not_missed() {
    for (policy, status, expected) in [
        (None, "pending-upgrade", "allowed"),
        (
            Some("before-hook-creation,hook-failed"),
            "pending-upgrade",
            "allowed",
        ),
        (
            Some("before-hook-creation, hook-succeeded"),
            "pending-upgrade",
            "warned auth-in-use",
        ),
        (None, "deployed", "warned auth-in-use"),
    ] {
        let known_metadata =
            json!({"helm.sh/hook": "pre-upgrade", "helm.sh/hook-delete-policy": policy});
        let hook = marked(&auth(), json!({"annotations": known_metadata}));
        let scene = Scene::new(&(using(&["auth"]) + &record(status, &hook))).await;
        let delete = json!({"operation": "DELETE", "object": null, "oldObject": value(&hook)});
        assert_eq!(scene.verdict(&hook, delete).await, expected, "{policy:?}");
    }
}

#[tokio::test]
async fn an_update_of_annotations_alone_can_bring_a_fault() {
    let mut config = Config::default();
    (config.policy.levels).insert("invalid-pause-annotation", Level::Deny);
    let scene = Scene::configured(&(auth() + &broker("url")), config).await;
    let paused = |count| {
        let annotations = json!({"autoscaling.keda.sh/paused-replicas": count});
        marked(&using(&["auth"]), json!({"annotations": annotations}))
    };
    for (old, expected) in [
        (paused("2"), "denied invalid-pause-annotation"),
        (paused("abc"), "would-deny invalid-pause-annotation=not-new"),
    ] {
        assert_eq!(
            scene.verdict(&paused("abc"), update_of(&old)).await,
            expected
        );
    }
}

#[tokio::test]
async fn a_copy_of_a_restored_object_is_no_restore() {
    let (scene, labels) = (
        Scene::new("").await,
        json!({"labels": {"velero.io/restore-name": "a"}}),
    );
    let copy = marked(&deprecated(), labels);
    assert_eq!(
        scene.verdict(&copy, json!({})).await,
        "denied deprecated-metric-name"
    );
    assert_eq!(
        scene.verdict(&copy, by("velero")).await,
        "would-deny deprecated-metric-name=restore"
    );
}

#[tokio::test]
async fn strict_mode_does_not_take_an_unread_release_for_a_rollback() {
    let mut request = update_of(&of_release(&using(&["auth"])));
    json_patch::merge(&mut request, &by("helm"));
    for (mode, object, expected) in [
        (
            "enforce",
            deprecated(),
            "would-deny deprecated-metric-name=possible-rollback",
        ),
        ("strict", deprecated(), "denied deprecated-metric-name"),
        (
            "strict",
            using(&["other"]),
            "would-deny auth-not-found=possible-rollback",
        ),
    ] {
        let scene = Scene::new(&in_mode(mode)).await;
        assert_eq!(
            scene.verdict(&of_release(&object), request.clone()).await,
            expected
        );
    }
}

#[tokio::test]
async fn a_misspelt_mode_is_said() {
    let scene = Scene::new(&(in_mode("Strict") + &auth() + &broker("url"))).await;
    assert_eq!(
        scene.verdict(&using(&["auth"]), json!({})).await,
        "warned invalid-mode-label"
    );
}

#[tokio::test]
async fn one_of_several_replicas_cannot_know_what_was_dry_run() {
    for (mode, object, is_dry_run, expected) in [
        (
            "enforce",
            using(&["auth"]),
            true,
            "would-deny auth-not-found=dry-run",
        ),
        ("enforce", using(&["auth"]), false, "denied auth-not-found"),
        (
            "enforce",
            deprecated(),
            true,
            "denied deprecated-metric-name",
        ),
        ("strict", using(&["auth"]), true, "denied auth-not-found"),
    ] {
        let mut scene = Scene::new(&in_mode(mode)).await;
        let config = Config {
            engine: crate::engine::Engine::default().with_version("2.20".parse().ok()),
            ..Config::default()
        };
        scene.client = Client::among(&scene.fake, config, true);
        assert_eq!(
            scene.verdict(&object, json!({"dryRun": is_dry_run})).await,
            expected
        );
    }
}
