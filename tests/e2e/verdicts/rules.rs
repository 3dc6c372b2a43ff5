//! The verdicts that `kubectl apply` gets.

use serde_json::{Value, json};

use crate::{
    fixtures::*,
    harness::{Namespace, eventually, shared},
};

/// A fresh namespace with these objects in it.
pub fn namespace_with(objects: impl IntoIterator<Item = Value>) -> Namespace {
    let namespace = shared().cluster.namespace();
    shared().cluster.create(&namespace.name, objects);
    namespace
}

#[test]
fn each_link_of_the_authentication_chain_is_required() {
    let namespace = namespace_with([deployment("worker", json!({}))]);
    let apply = |object: Value| namespace.apply(&stream([object]));

    apply(worker())
        .denied()
        .says("spec.triggers[0].authenticationRef.name")
        .says("[auth-not-found]");
    apply(authentication("auth", "broker"))
        .warned()
        .says(r#"Secret "broker" does not exist"#);
    apply(scaled_object("worker", [trigger_using("auht")]))
        .denied()
        .says(r#"did you mean "auth"?"#);
    apply(worker()).denied().says("[auth-source-not-found]");
    apply(secret("broker", "uri")).quiet();
    apply(worker())
        .denied()
        .says("[auth-key-missing]")
        .omits(PASSWORD);
    apply(secret("broker", "url")).quiet();
    apply(worker()).quiet();
    assert!(!(shared().replica.log() + &shared().replica.metrics()).contains(PASSWORD));
}

#[test]
fn one_denial_has_every_fault_and_a_dry_run_gets_the_same() {
    let namespace = namespace_with([deployment(
        "worker",
        json!({"envFrom": [{"configMapRef": {"name": "gone"}}]}),
    )]);
    let deprecated = plain_trigger().with(json!({"metadata": {"metricName": "web", "vaule": "1"}}));
    let yaml = stream([scaled_object("worker", [trigger_using("auth"), deprecated])]);

    let real = namespace
        .apply(&yaml)
        .denied()
        .says("has 3 errors")
        .says("(Forbidden)");
    let real = real
        .says("[auth-not-found]")
        .says("[env-source-not-found]")
        .says("metadata.metricName");
    let real = real.says("Warning: spec.triggers[1].metadata.vaule");
    let dry = namespace
        .kubectl(&["apply", "--dry-run=server", "-f", "-"])
        .stdin(&yaml)
        .run();
    assert_eq!(dry.stderr, real.stderr);
    namespace
        .kubectl(&["apply", "--server-side", "-f", "-"])
        .stdin(&yaml)
        .run()
        .denied()
        .says("has 3 errors");
}

#[test]
fn a_scaled_job_gets_the_same_rules() {
    let namespace = namespace_with([secret("broker", "url")]);
    let job = |variable: &str| {
        let trigger = queue_trigger().with(json!({"metadata": {"hostFromEnv": variable}}));
        let template = pods(
            json!({"envFrom": [{"secretRef": {"name": "broker"}}, {"secretRef": {"name": "gone", "optional": true}}]}),
        );
        stream([keda(
            "ScaledJob",
            "report",
            json!({"jobTargetRef": {"template": template}, "scalingStrategy": {"strategy": "accurate"}, "triggers": [trigger]}),
        )])
    };
    namespace
        .apply(&job("URL"))
        .denied()
        .says("[env-variable-missing]");
    namespace.apply(&job("url")).quiet();
}

#[test]
fn a_secret_created_a_moment_before_is_never_missing() {
    let cluster = &shared().cluster;
    let namespace = namespace_with([]);
    for name in (0..200).map(|attempt| format!("try-{attempt}")) {
        cluster.create(
            &namespace.name,
            [
                authentication(&name, &name),
                secret(&name, "url"),
                scaled_object(&name, [trigger_using(&name)]),
            ],
        );
    }
    let stored = cluster.get(&format!(
        "/apis/keda.sh/v1alpha1/namespaces/{}/scaledobjects",
        namespace.name
    ));
    assert_eq!(stored["items"].as_array().unwrap().len(), 200);
    cluster.api(
        &format!(
            "DELETE /apis/keda.sh/v1alpha1/namespaces/{}/scaledobjects",
            namespace.name
        ),
        &Value::Null,
    );
}

#[test]
fn a_broken_object_can_be_changed_but_not_broken_further() {
    let namespace = namespace_with(dependencies().into_iter().chain([worker()]));
    namespace.kubectl(&["delete", "secret", "broker"]).ok();
    let patch = |patch: Value| {
        namespace
            .kubectl(&[
                "patch",
                "so",
                "worker",
                "--type=merge",
                "-p",
                &patch.to_string(),
            ])
            .run()
    };

    eventually("the loss is noticed", || {
        patch(json!({"metadata": {"labels": {"team": "a"}}}))
            .ok()
            .contains("did not cause it")
    });
    patch(json!({"metadata": {"annotations": {"autoscaling.keda.sh/paused": "true"}}})).ok();
    patch(json!({"spec": {"maxReplicaCount": 7, "triggers": [plain_trigger(), trigger_using("auth")]}})).warned();
    // What KEDA's operator sends when it adds its finalizer.
    patch(json!({"metadata": {"finalizers": ["finalizer.keda.sh"]}, "spec": {"advanced": {"scalingModifiers": {}}}})).ok();
    patch(json!({"spec": {"minReplicaCount": 8}}))
        .denied()
        .says("has an error")
        .says("[invalid-replica-counts]");
}

#[test]
fn a_namespace_of_broken_finalized_objects_can_be_emptied() {
    let finalized =
        |object: Value| object.with(json!({"metadata": {"finalizers": ["finalizer.keda.sh"]}}));
    let workers = (0..10).map(|number| {
        finalized(scaled_object(
            &format!("worker-{number}"),
            [trigger_using("auth")],
        ))
    });
    let namespace = namespace_with(
        [
            secret("broker", "url"),
            finalized(authentication("auth", "broker")),
        ]
        .into_iter()
        .chain(workers),
    );
    namespace.kubectl(&["delete", "secret", "broker"]).ok();
    let release = [
        "--type=merge",
        "-p",
        r#"{"metadata": {"finalizers": null}}"#,
    ];

    // One loses its finalizer before it is deleted, the others while they and the namespace terminate.
    namespace
        .kubectl(&["patch", "so", "worker-0"])
        .args(release)
        .ok();
    namespace
        .kubectl(&["delete", "namespace", &namespace.name, "--wait=false"])
        .ok();
    namespace
        .kubectl(&["delete", "ta,so", "--all", "--wait=false"])
        .ok();
    let remaining = || {
        namespace
            .kubectl(&["get", "ta,so", "-o", "name"])
            .ok()
            .stdout
    };
    let names = remaining();
    assert_eq!(names.lines().count(), 10);
    namespace
        .kubectl(&["patch"])
        .args(names.lines())
        .args(release)
        .ok();
    assert_eq!(remaining(), "");
}

#[test]
fn deleting_an_authentication_in_use_warns_and_goes_through() {
    let namespace = namespace_with(
        dependencies()
            .into_iter()
            .chain([worker(), authentication("spare", "broker")]),
    );
    eventually("the user is cached", || {
        namespace
            .kubectl(&["delete", "ta", "auth", "--dry-run=server"])
            .ok()
            .contains("Warning")
    });
    namespace
        .kubectl(&["delete", "ta", "auth"])
        .run()
        .warned()
        .says(r#"still used by ScaledObject "worker""#);
    namespace.kubectl(&["delete", "ta", "spare"]).run().quiet();
}

#[test]
fn a_second_autoscaler_is_refused_until_it_is_a_takeover() {
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "worker"});
    let hpa = object(
        "autoscaling/v2",
        "HorizontalPodAutoscaler",
        "manual",
        json!({"scaleTargetRef": target, "maxReplicas": 3}),
    );
    let namespace = namespace_with([
        deployment("worker", json!({})),
        deployment("web", json!({})),
        hpa,
    ]);
    let refusal = |object: &Value, rule: &str| {
        eventually(rule, || {
            shared()
                .cluster
                .dry_run(&namespace.name, object)
                .body
                .contains(rule)
        });
        namespace.apply(&stream([object.clone()])).denied()
    };

    let first = scaled_object("worker", [plain_trigger()]);
    refusal(&first, "target-already-scaled").says(r#"HorizontalPodAutoscaler "manual""#);
    let naming_it =
        json!({"spec": {"advanced": {"horizontalPodAutoscalerConfig": {"name": "manual"}}}});
    let takeover = first
        .clone()
        .with(naming_it.clone())
        .annotated("scaledobject.keda.sh/transfer-hpa-ownership", "true");
    namespace.apply(&stream([takeover])).quiet();

    refusal(
        &first.with(json!({"metadata": {"name": "second"}})),
        r#"scaled by ScaledObject \"worker\""#,
    );
    refusal(
        &scaled_object("web", [plain_trigger()]).with(naming_it),
        "hpa-name-taken",
    );
}

#[test]
fn a_limit_range_supplies_a_missing_request() {
    let namespace = namespace_with([deployment("worker", json!({}))]);
    let cpu = json!({"type": "cpu", "metricType": "Utilization", "metadata": {"value": "70"}});
    let scaled = scaled_object("worker", [cpu]).with(json!({"spec": {"minReplicaCount": 1}}));
    namespace
        .kubectl(&["apply", "--dry-run=server", "-f", "-"])
        .stdin(&stream([scaled.clone()]))
        .run()
        .denied()
        .says("[resource-requests-missing]");

    let limits = json!({"limits": [{"type": "Container", "defaultRequest": {"cpu": "100m"}}]});
    namespace
        .apply(&stream([
            object("v1", "LimitRange", "defaults", limits),
            scaled,
        ]))
        .quiet();
}

#[test]
fn a_custom_target_is_read_through_its_template() {
    let cluster = &shared().cluster;
    let namespace = namespace_with([]);
    let trigger = queue_trigger().with(json!({"metadata": {"hostFromEnv": "URL"}}));
    let scaling = |kind: &str| {
        let target = json!({"spec": {"scaleTargetRef": {"apiVersion": "apps.example.com/v1", "kind": kind}}});
        let yaml = stream([scaled_object("worker", [trigger.clone()]).with(target)]);
        namespace
            .kubectl(&["apply", "--dry-run=server", "-f", "-"])
            .stdin(&yaml)
            .run()
    };
    scaling("Fleet").warned().says("is not served");

    let scale = json!({"scale": {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}});
    cluster.define(definition("apps.example.com", "Fleet", scale));
    cluster.define(definition("apps.example.com", "Widget", json!({})));
    scaling("Widget").warned().says("has no scale subresource");
    let fleet = object(
        "apps.example.com/v1",
        "Fleet",
        "worker",
        json!({"template": pods(json!({}))}),
    );
    cluster.create(&namespace.name, [fleet.clone()]);
    scaling("Fleet").warned().says("scaleguard may not read it");

    namespace
        .kubectl(&[
            "create",
            "clusterrole",
            "fleets",
            "--verb=get,list,watch",
            "--resource=fleets",
        ])
        .ok();
    namespace
        .kubectl(&[
            "create",
            "clusterrolebinding",
            "fleets",
            "--clusterrole=fleets",
            "--serviceaccount=scaleguard:scaleguard",
        ])
        .ok();
    eventually("the grant is in force", || !scaling("Fleet").succeeded());
    scaling("Fleet")
        .denied()
        .says(r#"container "app" of Fleet "worker""#);
    cluster.patch(&namespace.name, &fleet, json!({"spec": {"template": pods(json!({"env": [{"name": "URL", "value": "amqp://a.b"}]}))}}));
    scaling("Fleet").quiet();
    eventually("the kind is watched", || {
        shared()
            .replica
            .metric("scaleguard_cache_synced", &[("resource", "Fleet")])
            == 1.0
    });
}

#[test]
fn an_expected_secret_counts_although_its_kind_came_after_the_start() {
    let cluster = &shared().cluster;
    for (group, kind, spec) in [
        (
            "external-secrets.io",
            "ExternalSecret",
            json!({"data": [{"secretKey": "url"}]}),
        ),
        (
            "bitnami.com",
            "SealedSecret",
            json!({"encryptedData": {"url": "AgB"}}),
        ),
        (
            "cert-manager.io",
            "Certificate",
            json!({"secretName": "broker", "keystores": {}}),
        ),
        (
            "secrets-store.csi.x-k8s.io",
            "SecretProviderClass",
            json!({"secretObjects": [{"secretName": "broker", "data": [{"key": "url"}]}]}),
        ),
    ] {
        let namespace = namespace_with([
            deployment("worker", json!({})),
            authentication("auth", "broker"),
        ]);
        namespace.apply(&stream([worker()])).denied();
        cluster.define(definition(group, kind, json!({})));
        cluster.create(
            &namespace.name,
            [object(&format!("{group}/v1"), kind, "broker", spec)],
        );
        namespace
            .apply(&stream([worker()]))
            .ok()
            .omits("auth-source-not-found");
        if kind == "SecretProviderClass" {
            eventually("its limit is told", || {
                namespace
                    .kubectl(&["label", "so", "worker", "--overwrite", "a=b"])
                    .ok()
                    .contains("csi-secret-at-zero")
            });
        }
    }
}

#[test]
fn a_bad_review_is_refused_and_an_unknown_kind_is_allowed() {
    let post = |body: &str| {
        shared()
            .replica
            .review(&shared().cluster.registration(), body)
            .unwrap()
    };
    let broken = review("default", &worker());
    let changed = |patch| broken.clone().with(patch).to_string();
    for (body, status, cause) in [
        (String::new(), 400, "is not JSON"),
        ("[".repeat(100_000), 400, "the body is not"),
        (
            changed(json!({"apiVersion": "admission.k8s.io/v1beta1"})),
            400,
            "expected an AdmissionReview of admission.k8s.io/v1",
        ),
        (changed(json!({"request": null})), 400, "has no request"),
        (changed(json!({"request": {"uid": 1}})), 400, "wrong type"),
        (
            changed(json!({"request": {"object": null}})),
            400,
            "has no object",
        ),
        (" ".repeat(8 << 20), 413, "at most 7 MiB"),
    ] {
        let response = post(&body);
        assert!(
            response.status == status && response.body.contains(cause),
            "{cause}: {response:?}"
        );
    }

    let allowed = |patch| post(&changed(patch)).json()["response"]["allowed"].clone();
    assert_eq!(allowed(json!({})), false);
    assert_eq!(
        allowed(json!({"request": {"kind": {"kind": "CloudEventSource"}}})),
        true
    );
    assert_eq!(allowed(json!({"request": {"subResource": "status"}})), true);
    assert_eq!(
        allowed(json!({"request": {"object": {"spec": {"triggers": 7}}}})),
        true
    );
}

#[test]
fn the_behaviors_that_warn_are_those_that_the_api_server_refuses() {
    let namespace = namespace_with([deployment("worker", json!({}))]);
    let cluster = &shared().cluster;
    let policy = |unit, value, period| json!({"policies": [{"type": unit, "value": value, "periodSeconds": period}]});
    let mut refusals = 0;
    for rules in [
        json!({}),
        json!({"stabilizationWindowSeconds": 3600, "selectPolicy": "Disabled"}),
        json!({"stabilizationWindowSeconds": 3601}),
        json!({"stabilizationWindowSeconds": -1}),
        json!({"selectPolicy": "max"}),
        policy("Percent", 1, 1800),
        policy("Pod", 1, 60),
        policy("Pods", 0, 60),
        policy("Pods", 1, 0),
        policy("Pods", 1, 1801),
    ] {
        let behavior = json!({"behavior": {"scaleDown": rules}});
        let spec = json!({"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "worker"}, "maxReplicas": 2});
        let hpa = object(
            "autoscaling/v2",
            "HorizontalPodAutoscaler",
            "worker",
            spec.with(behavior.clone()),
        );
        let is_refused = !cluster.dry_run(&namespace.name, &hpa).is_success();
        let scaled = scaled_object("worker", [plain_trigger()])
            .with(json!({"spec": {"advanced": {"horizontalPodAutoscalerConfig": behavior}}}));
        let answer = shared()
            .replica
            .review(
                &cluster.registration(),
                review(&namespace.name, &scaled).to_string(),
            )
            .unwrap();
        assert_eq!(
            answer.body.contains("invalid-hpa-behavior"),
            is_refused,
            "{rules}"
        );
        refusals += usize::from(is_refused);
    }
    assert_eq!(refusals, 7);
}
