//! Helm creates the new objects before it deletes the old, so for a moment both scale the target.

use serde_json::{Value, json};

use super::chart::{Warnings, deploy, renamed};
use crate::{
    fixtures::{With, dependencies, object, worker},
    harness::shared,
    verdicts::rules::namespace_with,
};

const RULE: &str = "target-already-scaled";

pub fn hpa(name: &str) -> Value {
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "worker"});
    let spec = json!({"scaleTargetRef": target, "maxReplicas": 5});
    object("autoscaling/v2", "HorizontalPodAutoscaler", name, spec)
}

#[test]
fn renaming_a_scaled_object_only_warns() {
    let namespace = namespace_with(dependencies());
    let config =
        json!({"spec": {"advanced": {"horizontalPodAutoscalerConfig": {"name": "queue"}}}});
    let scaled = worker().with(config);
    deploy(&namespace, [scaled.clone()]).passes();
    let owner = json!({"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "name": "worker", "uid": "1"});
    let made_by_keda = hpa("queue").with(json!({"metadata": {"ownerReferences": [owner]}}));
    shared().cluster.create(&namespace.name, [made_by_keda]);

    deploy(&namespace, [renamed(scaled, "queue")])
        .warns_of(RULE)
        .says("until that is removed");
}

#[test]
fn replacing_an_hpa_only_warns() {
    let namespace = namespace_with(dependencies());
    deploy(&namespace, [hpa("worker")]).passes();
    deploy(&namespace, [worker()])
        .warns_of(RULE)
        .says("until that is removed");
}

#[test]
fn an_autoscaler_that_stays_is_refused() {
    let kept = hpa("kept").annotated("helm.sh/resource-policy", "keep");
    for (name, earlier, own) in [
        ("kept", Some(kept), None),
        ("foreign", None, None),
        ("own", None, Some(hpa("own"))),
    ] {
        let foreign = (name == "foreign").then(|| hpa(name));
        let namespace = namespace_with(dependencies().into_iter().chain(foreign));
        deploy(&namespace, earlier).passes();
        deploy(&namespace, own.into_iter().chain([worker()]))
            .run()
            .denied()
            .says(&format!(r#"HorizontalPodAutoscaler "{name}""#))
            .says(RULE);
    }
}
