//! What a response says.

use super::*;

fn message(response: &Value) -> &str {
    response["status"]["message"].as_str().unwrap()
}

#[tokio::test]
async fn a_denial_is_a_403_with_each_error_and_the_ways_out() {
    let response = (Scene::new("").await)
        .respond(&using(&["a", "b"]), json!({}))
        .await;
    assert_eq!(response["status"]["code"], 403);
    let lines: Vec<_> = message(&response).lines().collect();
    assert_eq!(lines[0], r#"ScaledObject "worker" has 2 errors:"#);
    assert!(lines[3].starts_with("- spec.triggers[1].authenticationRef.name: "));
    assert!(lines[3].ends_with(" [auth-not-found]") && lines[4].starts_with("  fix: "));
    let annotation = r#"scaleguard.io/expects: "TriggerAuthentication/a,TriggerAuthentication/b""#;
    assert!(lines[5].ends_with(annotation), "{}", lines[5]);
}

#[tokio::test]
async fn order_is_not_mentioned_where_it_cannot_help() {
    let scene = Scene::new(&record("pending-install", &using(&["auth"]))).await;
    for (object, request) in [
        (deprecated(), json!({})),
        (of_release(&using(&["auth"])), by("helm")),
    ] {
        let response = scene.respond(&object, request).await;
        assert!(!message(&response).contains("same apply"), "{response}");
    }
}

#[tokio::test]
async fn what_does_not_fit_is_counted() {
    let (scene, huge) = (Scene::new("").await, using(&["gone"; 500]));
    let denied = scene.respond(&huge, json!({})).await;
    let shown = message(&denied).matches("[auth-not-found]").count();
    assert!(message(&denied).len() < 33 << 10);
    assert!(message(&denied).contains(&format!("and {} more", 500 - shown)));

    let warned = scene.respond(&huge, update_of(&huge)).await;
    let warnings: Vec<String> = serde_json::from_value(warned["warnings"].clone()).unwrap();
    assert!(warnings.concat().chars().count() <= 4096);
    assert!(warnings[0].ends_with("(allowed since this update did not cause it)"));
    let rest = format!("and {} more", 501 - warnings.len());
    assert!(warnings.last().unwrap().starts_with(&rest), "{warnings:?}");
}

#[tokio::test]
async fn each_verdict_and_finding_is_counted() {
    let scene = Scene::new("").await;
    scene.respond(&using(&["a", "b"]), json!({})).await;
    let text = scene.metrics();
    for series in [
        r#"requests_total{kind="ScaledObject",operation="CREATE",verdict="denied"} 1"#,
        r#"findings_total{rule="auth-not-found",action="denied"} 2"#,
    ] {
        assert!(text.contains(series), "{text}");
    }
}

#[tokio::test]
async fn the_annotation_that_a_denial_offers_is_whole_and_lifts_it() {
    let names = Vec::from_iter((0..20).map(|number| format!("authentication-number-{number}")));
    let object = using(&Vec::from_iter(names.iter().map(String::as_str)));
    let declaring = |value: &str| {
        marked(
            &object,
            json!({"annotations": {"scaleguard.io/expects": value}}),
        )
    };
    let scene = Scene::new("").await;
    let partly = declaring(&format!("TriggerAuthentication/{}", names[0]));
    let response = scene.respond(&partly, json!({})).await;
    let offered = message(&response).rsplit('"').nth(1).unwrap();
    let verdict = scene.verdict(&declaring(offered), json!({})).await;
    assert_eq!(verdict, "would-deny auth-not-found=expected");
}
