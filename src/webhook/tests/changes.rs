//! What a request does to other objects.

use http::StatusCode;

use super::*;

const WARNED: &str = "warned breaks-other-objects";
const DENIED: &str = "denied breaks-other-objects";

/// That many workers that use `auth`, in strict mode. With `own_secrets`, each has one in its env.
async fn users(count: usize, own_secrets: bool) -> Scene {
    let user = |number| {
        let env = if own_secrets {
            "{secretRef: {name: worker}}"
        } else {
            ""
        };
        let objects = deployment(&format!("containers: [{{name: app, envFrom: [{env}]}}]"))
            + &document("v1", "Secret", "name: worker", "")
            + &using(&["auth"]);
        objects.replace("name: worker", &format!("name: worker-{number}"))
    };
    let users = String::from_iter((0..count).map(user));
    Scene::new(&(users + &auth() + &broker("url") + &in_mode("strict"))).await
}

fn without_host() -> String {
    auth().replace("parameter: host", "parameter: vhostName")
}

fn update_of_secret(old: &str) -> Value {
    let mut request = update_of(old);
    request["kind"] = json!({"group": "", "version": "v1"});
    request
}

#[tokio::test]
async fn only_strict_mode_denies_and_never_a_restore() {
    let scene = users(1, false).await;
    assert_eq!(
        scene.verdict(&without_host(), update_of(&auth())).await,
        DENIED
    );

    let restored = marked(
        &without_host(),
        json!({"labels": {"velero.io/restore-name": "a"}}),
    );
    let mut by_velero = update_of(&auth());
    json_patch::merge(&mut by_velero, &by("velero"));
    let verdict = scene.verdict(&restored, by_velero).await;
    assert_eq!(verdict, "would-deny breaks-other-objects=restore");

    scene.fake.store(&in_mode("enforce"));
    assert_eq!(
        scene.verdict(&without_host(), update_of(&auth())).await,
        WARNED
    );
}

#[tokio::test]
async fn a_step_of_a_repair_is_not_denied() {
    let old = auth().replace("name: broker", "name: absent");
    let scene = users(1, false).await;
    assert_eq!(
        scene.verdict(&without_host(), update_of(&old)).await,
        "allowed"
    );
}

#[tokio::test]
async fn a_key_that_the_cache_lacks_breaks_nobody() {
    let scene = users(20, false).await;
    assert_eq!(scene.verdict(&auth(), json!({})).await, "allowed");
    scene.fake.store(&broker("uri"));
    let renamed = auth().replace("key: url", "key: uri");
    let response = scene.respond(&renamed, update_of(&auth())).await;
    assert!(!response.to_string().contains("breaks-other"), "{response}");
}

#[tokio::test]
async fn what_cannot_be_confirmed_is_unchecked_and_not_denied() {
    let scene = users(2, false).await;
    scene
        .fake
        .fail("scaledobjects", StatusCode::SERVICE_UNAVAILABLE);
    let response = scene.respond(&without_host(), update_of(&auth())).await;
    assert_eq!(response["allowed"], true);
    assert!(
        response.to_string().contains("2 of the 2 objects"),
        "{response}"
    );
}

#[tokio::test]
async fn users_past_the_limit_on_reads_are_counted_and_excuse_no_breakage() {
    let scene = users(150, true).await;
    let valid = auth().replace("}]", "}, {parameter: vhostName, name: broker, key: url}]");
    let response = scene.respond(&valid, update_of(&auth())).await;
    assert_eq!(response["allowed"], true);
    assert!(
        response.to_string().contains("of the 150 objects"),
        "{response}"
    );

    // The fake cluster grants no access, so none is named.
    let scene = users(150, true).await;
    let response = scene.respond(&without_host(), update_of(&auth())).await;
    let denial = response["status"]["message"].as_str().unwrap();
    assert!(
        denial.contains(" KEDA objects") && !denial.contains("worker"),
        "{denial}"
    );
}

#[tokio::test]
async fn a_secret_only_warns_and_costs_no_call_unless_its_readers_could_notice() {
    let scene = users(1, false).await;
    let other = |key| broker(key).replace("name: broker", "name: other");
    let rotated = broker("url").replace("broker.example", "queue.example");
    for (new, old) in [(other("uri"), other("url")), (rotated, broker("url"))] {
        assert_eq!(scene.verdict(&new, update_of_secret(&old)).await, "allowed");
        assert_eq!(scene.fake.take_calls(), [""; 0]);
    }
    let renamed = scene
        .verdict(&broker("uri"), update_of_secret(&broker("url")))
        .await;
    assert_eq!(renamed, WARNED);
}

#[tokio::test]
async fn a_password_that_keda_can_do_without_warns_unless_something_replaces_it() {
    let metadata = "{host: db.example.com, port: '5432', userName: keda, dbName: shop, \
        sslmode: require, query: 'SELECT 1', targetQueryValue: '5'}";
    let user = scaled_object(&format!(
        "triggers: [{{type: postgresql, metadata: {metadata}, authenticationRef: {{name: auth}}}}]"
    ));
    let data = "stringData: {url: 'postgresql://db.example.com/shop'}";
    let old = auth().replace("parameter: host", "parameter: password");
    let secret = document("v1", "Secret", "name: broker", data);
    let scene = Scene::new(&(user + &old + &secret + &in_mode("strict"))).await;
    for (new, is_warned) in [
        (authentication("secretTargetRef: []"), true),
        (old.replace("password", "connection"), false),
        (
            authentication("podIdentity: {provider: azure-workload}"),
            false,
        ),
    ] {
        let response = scene.respond(&new, update_of(&old)).await;
        assert_eq!(response["allowed"], true);
        let says_so = response.to_string().contains("[credential-removed]");
        assert_eq!(says_so, is_warned, "{response}");
    }
}
