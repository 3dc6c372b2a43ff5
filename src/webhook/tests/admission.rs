//! The steps to a verdict.

use http::StatusCode;

use super::*;

#[tokio::test]
async fn a_warm_allow_makes_no_call() {
    let scene = Scene::new(&(auth() + &broker("url"))).await;
    for calls in [1, 0] {
        assert_eq!(scene.verdict(&using(&["auth"]), json!({})).await, "allowed");
        assert_eq!(scene.fake.take_calls().len(), calls);
    }
}

#[tokio::test]
async fn a_cache_that_lags_causes_no_denial() {
    let wrong_key = auth().replace("key: url", "key: uri");
    for (cached, fix) in [
        (broker("url"), auth()),
        (auth(), broker("url")),
        (auth() + &broker("uri"), broker("url")),
        (wrong_key + &broker("url"), auth()),
    ] {
        let scene = Scene::new(&cached).await;
        let verdict = async || scene.verdict(&using(&["auth"]), json!({})).await;
        assert!(verdict().await.starts_with("denied auth-"), "{cached}");
        scene.fake.store(&fix);
        assert_eq!(verdict().await, "allowed", "{cached}");
    }
}

#[tokio::test]
async fn a_denial_goes_by_the_mode_as_it_is_now() {
    let scene = Scene::new(&in_mode("enforce")).await;
    scene.fake.store(&in_mode("warn"));
    let verdict = scene.verdict(&deprecated(), json!({})).await;
    assert_eq!(verdict, "would-deny deprecated-metric-name=warn-mode");
}

#[tokio::test]
async fn only_what_the_object_proves_is_denied_while_reads_fail() {
    let scene = Scene::new("").await;
    scene.fake.fail("GET", StatusCode::TOO_MANY_REQUESTS);
    let verdict = scene.verdict(&using(&["auth"]), json!({})).await;
    assert_eq!(verdict, "warned unchecked");
    let verdict = scene.verdict(&deprecated(), json!({})).await;
    assert_eq!(verdict, "denied deprecated-metric-name");
}

#[tokio::test]
async fn an_old_fault_or_a_terminating_object_is_not_denied() {
    let (scene, broken) = (Scene::new("").await, using(&["gone"]));
    let verdict = scene.verdict(&broken, update_of(&broken)).await;
    assert_eq!(verdict, "would-deny auth-not-found=not-new");
    let verdict = scene.verdict(&broken, update_of(&using(&["other"]))).await;
    assert_eq!(verdict, "denied auth-not-found");
    let terminating = marked(&broken, json!({"deletionTimestamp": "now"}));
    assert_eq!(scene.verdict(&terminating, json!({})).await, "allowed");
}

#[tokio::test]
async fn a_dry_run_authentication_counts_for_that_users_dry_runs() {
    let scene = Scene::new(&broker("url")).await;
    let dry_run = |user| json!({"dryRun": true, "userInfo": {"username": user}});
    assert_eq!(scene.verdict(&auth(), dry_run("ann")).await, "allowed");
    for (request, expected) in [
        (dry_run("ann"), "allowed"),
        (dry_run("bob"), "denied auth-not-found"),
        (
            json!({"userInfo": {"username": "ann"}}),
            "denied auth-not-found",
        ),
    ] {
        assert_eq!(scene.verdict(&using(&["auth"]), request).await, expected);
    }
}

#[tokio::test]
async fn helm_is_judged_with_its_pending_release() {
    let scaled = using(&["auth"]);
    let whole = scaled.clone() + &auth() + &broker("url");
    for (status, manifest, expected) in [
        ("pending-install", &whole, "allowed"),
        ("pending-install", &scaled, "denied auth-not-found"),
        (
            "pending-rollback",
            &scaled,
            "would-deny auth-not-found=rollback",
        ),
        (
            "deployed",
            &whole,
            "would-deny auth-not-found=unseen-release",
        ),
    ] {
        let scene = Scene::new("").await;
        scene.fake.store(&record(status, manifest));
        let verdict = scene.verdict(&of_release(&scaled), by("helm")).await;
        assert_eq!(verdict, expected, "{status}");
    }
}

#[tokio::test]
async fn deleting_an_authentication_warns_while_it_has_users() {
    let delete = json!({"operation": "DELETE", "object": null, "oldObject": value(&auth())});
    for (stored, expected) in [
        (using(&["auth"]), "warned auth-in-use"),
        (using(&["other"]), "allowed"),
    ] {
        let scene = Scene::new(&stored).await;
        assert_eq!(scene.verdict(&auth(), delete.clone()).await, expected);
    }
}

#[tokio::test]
async fn an_object_past_a_limit_is_denied_but_can_still_be_updated() {
    let scene = Scene::new(&(auth() + &broker("url"))).await;
    assert_eq!(
        scene.verdict(&using(&["auth"; 500]), json!({})).await,
        "allowed"
    );
    let labels = Value::from_iter((0..20_000).map(|number| (format!("l{number}"), "")));
    for large in [
        using(&["auth"; 501]),
        marked(&using(&["auth"]), json!({"labels": labels})),
    ] {
        assert_eq!(
            scene.verdict(&large, json!({})).await,
            "denied object-too-large"
        );
        assert_eq!(
            scene.verdict(&large, update_of(&large)).await,
            "would-deny object-too-large=not-new"
        );
    }
}

#[tokio::test]
async fn a_secret_that_the_target_has_just_asked_1password_for_is_not_missing() {
    let scene = Scene::new(&auth()).await;
    assert_eq!(
        scene.verdict(&using(&["auth"]), json!({})).await,
        "denied auth-source-not-found"
    );
    let annotations = json!({"operator.1password.io/item-path": "a", "operator.1password.io/item-name": "broker"});
    scene.fake.store(&marked(
        &deployment("containers: [{name: worker}]"),
        json!({"annotations": annotations}),
    ));
    assert_eq!(scene.verdict(&using(&["auth"]), json!({})).await, "allowed");
}
