//! The links whose state Kubernetes' own controllers write, and KEDA's installation.

use super::*;
use crate::harness::{eventually, free_address};

/// A Deployment with a selector of its own.
fn workload(name: &str, replicas: i32) -> Value {
    let labels = json!({"app": name});
    let template = json!({"metadata": {"labels": labels}});
    let spec =
        json!({"replicas": replicas, "selector": {"matchLabels": labels}, "template": template});
    deployment(name, json!({})).with(json!({"spec": spec}))
}

impl Scene<'_> {
    /// A workload, with its ScaledObject and the HPA that KEDA would make of that.
    fn scale(&self, workload: Value, spec: Value) {
        let name = workload["metadata"]["name"].as_str().unwrap().to_owned();
        let target = json!({"scaleTargetRef": {"kind": workload["kind"]}});
        let scaled = scaled_object(&name, [trigger_using("auth")])
            .with(json!({"spec": target.clone().with(spec.clone())}));
        let bounds = json!({
            "minReplicas": spec["minReplicaCount"],
            "maxReplicas": spec["maxReplicaCount"].as_i64().unwrap_or(100),
            "behavior": spec["advanced"]["horizontalPodAutoscalerConfig"]["behavior"],
        });
        let is_active = workload["spec"]["replicas"] != 0;
        self.create([
            workload,
            scaled.clone(),
            hpa(&name).with(json!({"spec": target.with(bounds)})),
        ]);
        self.set_status(&scaled, ready(is_active));
    }

    /// Waits until the text has this in it, and then asserts the causes.
    #[track_caller]
    fn comes_to(&self, subject: &str, expected: &[&str], text: &str) {
        eventually(&format!("why {subject} says {text:?}"), || {
            self.run(&[subject]).contains(text)
        });
        self.why(subject, expected);
    }
}

#[test]
fn the_hpa_the_target_and_the_installation() {
    let cluster = Cluster::empty(&[]);
    cluster.install_crds();
    metrics_api::start(&cluster);
    let _controllers = cluster.start_controllers();
    cluster.create("keda", [operator("2.20.2", json!([]))]);
    cluster.set_pods(
        "keda",
        conditions(&["Ready=True"]).with(json!({"phase": "Running"})),
    );

    let scene = Scene::new(&cluster);
    the_hpa(&scene);
    the_target(&Scene::new(&cluster));
    the_installation(&scene);
}

fn the_hpa(scene: &Scene) {
    let behaving =
        |behavior| json!({"advanced": {"horizontalPodAutoscalerConfig": {"behavior": behavior}}});
    let slowly =
        json!({"scaleUp": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 1800}]}});
    let shy = trigger_using("auth").with(json!({"metadata": {"activationValue": "5"}}));
    for (name, replicas, spec) in [
        ("well-14", 1, json!({})),
        ("max-90", 1, json!({"maxReplicaCount": 2})),
        ("min-1", 3, json!({"minReplicaCount": 3})),
        ("near-16", 3, json!({})),
        (
            "window-3",
            3,
            behaving(json!({"scaleDown": {"stabilizationWindowSeconds": 3600}})),
        ),
        ("policy-45", 1, behaving(slowly)),
        ("idle-0", 0, json!({})),
        ("shy-3", 0, json!({"triggers": [shy]})),
    ] {
        scene.scale(workload(name, replicas), spec);
    }
    scene.comes_to("well-14", &["no-ready-pod"], "(0 of 3)");
    let running = conditions(&["Ready=True"]).with(json!({"phase": "Running"}));
    let unready = || scene.run(&[]).contains("no-ready-pod");
    eventually("each workload has a ready pod", || {
        scene
            .cluster
            .set_pods(&scene.namespace.name, running.clone());
        !unready()
    });
    scene.comes_to(
        "well-14",
        &[],
        "now 3, 3 ready\n  trigger 0 (rabbitmq): active; 14 against",
    );
    scene.comes_to(
        "max-90",
        &["at-maximum"],
        "maximum of 2 replicas, and the triggers ask for 18",
    );
    scene.comes_to(
        "min-1",
        &[],
        "minimum of 3 replicas, and the triggers ask for 1",
    );
    scene.comes_to("near-16", &[], "6.7% off its target");
    scene.comes_to("window-3", &["stabilization-window"], "which is 3600");
    scene.comes_to("policy-45", &["scaling-policy"], "1 pod in 1800s");
    scene.comes_to("idle-0", &[], "not active; 0 against a target of 5");
    scene.comes_to("shy-3", &["below-activation"], "has 3, which is not above");
}

fn the_target(scene: &Scene) {
    let deadline = json!({"spec": {"progressDeadlineSeconds": 1}});
    scene.scale(workload("stuck-4", 1).with(deadline), json!({}));
    scene.comes_to("stuck-4", &["rollout-stuck"], "ProgressDeadlineExceeded");

    let quota = object(
        "v1",
        "ResourceQuota",
        "small",
        json!({"hard": {"pods": "1"}}),
    );
    scene.create([quota.clone()]);
    let used = || scene.cluster.get(&path(&scene.namespace.name, &quota))["status"]["used"].take();
    eventually("the quota is counted", || used()["pods"] == "1");
    scene.scale(workload("full-4", 1), json!({}));
    scene.scale(
        workload("set-4", 1).with(json!({"kind": "StatefulSet"})),
        json!({}),
    );
    let template = pods(json!({})).with(json!({"spec": {"restartPolicy": "Never"}}));
    let job = object("batch/v1", "Job", "report-1", json!({"template": template}))
        .with(json!({"metadata": {"labels": {"scaledjob.keda.sh/name": "report"}}}));
    scene.create([
        scaled_job("report").with(json!({"spec": {"maxReplicaCount": 1}})),
        job,
    ]);
    scene.set_status(&scaled_job("report"), ready(true));
    scene.comes_to(
        "deployment/full-4",
        &["over-quota"],
        "exceeded quota: small",
    );
    scene.comes_to("sts/set-4", &["over-quota"], "exceeded quota: small");
    scene.comes_to(
        "report",
        &["over-quota", "at-maximum"],
        "exceeded quota: small",
    );
}

fn the_installation(scene: &Scene) {
    let cluster = scene.cluster;
    let unserved = metrics_api::api_service(free_address().port());
    cluster.patch("", &unserved, unserved.clone());
    scene.comes_to(
        "well-14",
        &["metrics-api-unavailable"],
        "FailedGetExternalMetric",
    );

    let crashing = json!({
        "name": "app",
        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137}},
    });
    cluster.set_pods(
        "keda",
        conditions(&["Ready=False"]).with(json!({"containerStatuses": [crashing]})),
    );
    scene.comes_to(
        "well-14",
        &["operator-down", "metrics-api-unavailable"],
        "OOMKilled",
    );

    let elsewhere = operator(
        "2.20.2",
        json!([{"name": "WATCH_NAMESPACE", "value": "billing"}]),
    );
    cluster.patch("keda", &elsewhere, elsewhere.clone());
    scene.comes_to(
        "well-14",
        &["operator-missing", "metrics-api-unavailable"],
        "does not watch namespace",
    );
}
