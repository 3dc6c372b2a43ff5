//! What a verdict costs in calls, and what it is when they fail.

use futures::future::join_all;
use http::StatusCode;

use super::*;

/// The last part of each call's path, sorted.
fn calls(scene: &Scene) -> Vec<String> {
    let last = |call: &String| call.rsplit('/').next().unwrap().to_owned();
    let mut calls = Vec::from_iter(scene.fake.take_calls().iter().map(last));
    calls.sort();
    calls
}

#[tokio::test]
async fn a_denial_reads_only_what_it_depends_on() {
    for (stored, object, expected) in [
        (String::new(), deprecated(), &["default"][..]),
        (String::new(), using(&["auth"]), &["auth", "default"]),
        (
            auth() + &broker("uri"),
            using(&["auth"]),
            &["apis", "auth", "broker", "default"],
        ),
    ] {
        let scene = Scene::new(&stored).await;
        assert!(
            scene
                .verdict(&object, json!({}))
                .await
                .starts_with("denied")
        );
        assert_eq!(calls(&scene), expected);
    }
}

#[tokio::test]
async fn a_workload_is_read_again_where_the_denial_depends_on_it() {
    let sourcing = |name| {
        deployment(&format!(
            "containers: [{{envFrom: [{{secretRef: {{name: {name}}}}}]}}]"
        ))
    };
    let scene = Scene::new(&(sourcing("gone") + &auth() + &broker("url"))).await;
    let verdict = async || scene.verdict(&using(&["auth"]), json!({})).await;
    assert_eq!(verdict().await, "denied env-source-not-found");
    scene.fake.store(&sourcing("broker"));
    assert_eq!(verdict().await, "allowed");
}

#[tokio::test]
async fn whichever_read_fails_a_broken_object_is_denied_or_called_unchecked() {
    let producer = document(
        "bitnami.com/v1alpha1",
        "SealedSecret",
        "name: other",
        "spec: {}",
    );
    for (failing, expected, unchecked) in [
        ("/secrets/", "warned unchecked", 1),
        ("/triggerauthentications/", "warned unchecked", 1),
        ("/sealedsecrets", "warned unchecked", 1),
        ("GET /apis", "warned unchecked", 1),
        ("/deployments/", "denied auth-key-missing", 0),
    ] {
        let scene = Scene::new(&(auth() + &broker("uri") + &producer)).await;
        scene.fake.fail(failing, StatusCode::TOO_MANY_REQUESTS);
        let verdict = scene.verdict(&using(&["auth"]), json!({})).await;
        assert_eq!(verdict, expected, "{failing}");
        let series = format!(r#"unchecked_total{{cause="api-server"}} {unchecked}"#);
        assert!(scene.metrics().contains(&series), "{failing}");
    }
}

#[tokio::test]
async fn a_release_that_lacks_a_key_is_unchecked_if_the_stored_secret_cannot_be_read() {
    let manifest = using(&["auth"]) + &auth() + &broker("uri");
    let scene = Scene::new(&(broker("uri") + &record("pending-install", &manifest))).await;
    scene
        .fake
        .fail("/secrets/broker", StatusCode::TOO_MANY_REQUESTS);
    let verdict = scene
        .verdict(&of_release(&using(&["auth"])), by("helm"))
        .await;
    assert_eq!(verdict, "warned unchecked");
}

#[tokio::test]
async fn the_objects_of_a_correct_release_share_one_read_of_its_record() {
    let manifest = using(&["auth"]) + &auth() + &broker("url");
    let scene = Scene::new(&(broker("url") + &record("pending-install", &manifest))).await;
    let object = of_release(&using(&["auth"]));
    let verdicts = join_all((0..50).map(|_| scene.verdict(&object, by("helm")))).await;
    assert_eq!(verdicts, ["allowed"; 50]);
    assert_eq!(calls(&scene), ["sh.helm.release.v1.shop.v1"]);
}

#[tokio::test]
async fn the_newest_revision_counts_however_the_cache_lags() {
    let whole = using(&["auth"]) + &auth() + &broker("url");
    let revision = |number: u32, status, manifest: &str| {
        record(status, manifest).replace("shop.v1", &format!("shop.v{number}"))
    };
    for (cached, stored) in [(9, &[10][..]), (1, &[2, 3]), (5, &[1])] {
        let scene = Scene::new(&revision(cached, "pending-upgrade", &using(&["auth"]))).await;
        if stored[0] < cached {
            (scene.fake).delete("Secret", &format!("sh.helm.release.v1.shop.v{cached}"));
        }
        for number in stored {
            let status = if stored.last() == Some(number) {
                "pending-upgrade"
            } else {
                "failed"
            };
            scene.fake.store(&revision(*number, status, &whole));
        }
        let verdict = scene
            .verdict(&of_release(&using(&["auth"])), by("helm"))
            .await;
        assert_eq!(verdict, "allowed", "{cached} then {stored:?}");
    }
}
