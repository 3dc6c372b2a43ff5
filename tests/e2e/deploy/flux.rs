//! Flux. Its CLI makes a Kustomization's dry runs, and the controllers' writes are replayed.

use std::{fs, io::Write, sync::Once};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use crate::{
    deploy::helm::{
        chart::{chart, renamed},
        misspelt, moved_to_env, outdated,
        rollback::set_mode,
        shop,
    },
    fixtures::{With, definition, dependencies, object, stream, worker},
    harness::{Namespace, Outcome, Tool, scratch, shared},
    verdicts::rules::namespace_with,
};

const GROUP: &str = "kustomize.toolkit.fluxcd.io";

/// In the order of both controllers: built-in kinds, and then custom ones alphabetically.
fn in_order(objects: impl IntoIterator<Item = Value>) -> String {
    let mut objects = Vec::from_iter(objects);
    objects.sort_by_key(|object| {
        (
            object["apiVersion"] == "keda.sh/v1alpha1",
            object["kind"].to_string(),
        )
    });
    stream(objects)
}

/// `flux diff kustomization`, which dry-runs each object with the controller's own code.
fn diff(namespace: &Namespace, objects: impl IntoIterator<Item = Value>) -> Outcome {
    static DEFINED: Once = Once::new();
    DEFINED.call_once(|| {
        shared()
            .cluster
            .define(definition(GROUP, "Kustomization", json!({})))
    });

    let spec = json!({"targetNamespace": namespace.name, "interval": "1m"});
    let kustomization = object(&format!("{GROUP}/v1"), "Kustomization", "shop", spec);
    namespace.apply(&stream([kustomization])).ok();

    let source = scratch();
    fs::write(source.join("objects.yaml"), in_order(objects)).unwrap();
    Tool::new("flux")
        .env("KUBECONFIG", &namespace.kubeconfig)
        .args([
            "diff",
            "kustomization",
            "shop",
            "--progress-bar=false",
            "-n",
            &namespace.name,
        ])
        .args(["--path".as_ref(), source.as_os_str()])
        .run()
}

fn apply(namespace: &Namespace, manager: &str, objects: Vec<Value>) -> Outcome {
    namespace
        .kubectl(&[
            "apply",
            "--server-side",
            "--force-conflicts",
            "--field-manager",
            manager,
            "-f",
            "-",
        ])
        .stdin(&in_order(objects))
        .run()
}

/// One pass of kustomize-controller: every dry run first, and then every write.
#[track_caller]
fn reconcile(namespace: &Namespace, objects: &[Value]) -> Outcome {
    let dry_run = diff(namespace, objects.to_vec());
    // Its exit code says that there are differences, and a higher one that it failed.
    assert_eq!(dry_run.code, Some(1), "{}", dry_run.stderr);
    dry_run.says("ScaledObject/").omits("denied");

    let labels =
        json!({format!("{GROUP}/name"): "shop", format!("{GROUP}/namespace"): namespace.name});
    let label = |object: &Value| object.clone().with(json!({"metadata": {"labels": labels}}));
    apply(
        namespace,
        "kustomize-controller",
        objects.iter().map(label).collect(),
    )
}

#[test]
fn a_correct_kustomization_is_never_blocked() {
    let namespace = namespace_with([]);
    reconcile(&namespace, &shop("auth"))
        .warned()
        .says("since Flux may be about to fix it");

    // The dry run meets the old Deployment, which lacks the variable.
    let [deployment, scaled] = moved_to_env();
    reconcile(&namespace, &[deployment.clone(), scaled.clone()]).quiet();

    // Pruning comes last.
    reconcile(&namespace, &[deployment, renamed(scaled, "queue")])
        .warned()
        .says("target-already-scaled");
}

#[test]
fn what_the_object_alone_proves_is_denied() {
    diff(&namespace_with([]), [outdated()])
        .denied()
        .says("[deprecated-metric-name]");
}

#[test]
fn strict_mode_wants_dependencies_applied_first_or_declared() {
    let namespace = namespace_with([]);
    set_mode(&namespace, "strict");
    diff(&namespace, shop("auth"))
        .denied()
        .says("[auth-not-found]");

    let declared = worker().annotated("scaleguard.io/expects", "TriggerAuthentication/auth");
    let objects: Vec<_> = dependencies().into_iter().chain([declared]).collect();
    reconcile(&namespace, &objects).ok();
}

/// As helm-controller installs: Helm's record goes beside the HelmRelease, in another namespace.
fn install_helm_release(objects: Vec<Value>) -> Outcome {
    let (target, storage) = (namespace_with([]), namespace_with([]));
    let rendering = target.helm(&["install", "shop", "--dry-run=client", "--output=json"]);
    let release = rendering.args([chart(objects.clone())]).ok().stdout;
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(release.as_bytes()).unwrap();
    let labels =
        json!({"owner": "helm", "name": "shop", "status": "pending-install", "version": "1"});
    let record = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "sh.helm.release.v1.shop.v1", "labels": labels},
        "stringData": {"release": BASE64_STANDARD.encode(gzip.finish().unwrap())},
    });
    shared().cluster.create(&storage.name, [record]);

    let marks = json!({"metadata": {
        "labels": {"helm.toolkit.fluxcd.io/name": "shop", "helm.toolkit.fluxcd.io/namespace": storage.name},
        "annotations": {"meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": target.name},
    }});
    let marked = objects.into_iter().map(|object| object.with(marks.clone()));
    apply(&target, "helm-controller", marked.collect())
}

#[test]
fn a_helm_release_is_judged_as_helms_own() {
    install_helm_release(shop("auth").into()).quiet();
    install_helm_release(misspelt())
        .denied()
        .says(r#"did you mean "auth"?"#);
}
