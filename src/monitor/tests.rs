//! Passes over a cluster in memory.

use std::{sync::Arc, time::Duration};

use http::StatusCode;
use prometheus_client::{encoding::text::encode, registry::Registry};

use super::{BATCH, MOST_EVENTS_A_PASS, Monitor};
use crate::{
    cluster::testing::FakeCluster,
    config::Config,
    engine::testing::{authentication, deployment, document, scaled_object},
};

const BROKEN: &str = "broken_objects";

struct Scene {
    fake: FakeCluster,
    monitor: Monitor,
    registry: Registry,
}

impl Scene {
    async fn new(yaml: &str, grace_period: Duration) -> Self {
        let (fake, mut registry) = (FakeCluster::new(yaml).await, Registry::default());
        let mut config = Config::default();
        config.engine = config.engine.with_version("2.20".parse().ok());
        let monitor = Monitor::new(
            &fake.cluster,
            &Arc::new(config),
            grace_period,
            &mut registry,
        );
        Self {
            fake,
            monitor,
            registry,
        }
    }

    /// Makes a pass, and gives the gauge and how many Events there are of either reason.
    async fn pass(&mut self) -> [usize; 3] {
        self.monitor.pass().await;
        let events = self.fake.stored("Event");
        let count = |reason| events.iter().filter(|one| one["reason"] == reason).count();
        [
            self.metric(BROKEN),
            count("ScalingBroken"),
            count("ScalingMended"),
        ]
    }

    /// The sum of the series that hold this text.
    fn metric(&self, text: &str) -> usize {
        let mut lines = String::new();
        encode(&mut lines, &self.registry).unwrap();
        let series = lines.lines().filter(|line| line.contains(text));
        let values = series.filter_map(|line| line.rsplit(' ').next()?.parse::<usize>().ok());
        values.sum()
    }

    /// The clock is stopped only to move it: a stopped one jumps to every deadline.
    async fn rest(&mut self, seconds: u64) {
        tokio::time::pause();
        tokio::time::advance(Duration::from_secs(seconds)).await;
        tokio::time::resume();
        self.monitor.rest(Duration::from_millis(100)).await;
    }

    async fn store(&self, yaml: &str) {
        self.fake.store(yaml);
        self.fake.sync().await;
    }
}

/// A Deployment, and its ScaledObject, which needs the authentication `auth`.
fn worker() -> String {
    let metadata = "metadata: {queueName: jobs, mode: QueueLength, value: '5'}";
    let trigger = format!("{{type: rabbitmq, {metadata}, authenticationRef: {{name: auth}}}}");
    deployment("containers: [{name: worker}]") + &scaled_object(&format!("triggers: [{trigger}]"))
}

/// That authentication, and its Secret with this key.
fn credentials(key: &str) -> String {
    let data = format!("stringData: {{{key}: 'amqp://broker.example.com'}}");
    authentication("secretTargetRef: [{parameter: host, name: broker, key: url}]")
        + &document("v1", "Secret", "name: broker", &data)
}

#[tokio::test]
async fn a_breakage_its_fix_and_a_relapse_each_get_one_event() {
    let mut scene = Scene::new(&worker(), Duration::ZERO).await;
    assert_eq!(scene.pass().await, [1, 1, 0]);
    assert_eq!(scene.pass().await, [1, 1, 0]);
    scene.store(&credentials("url")).await;
    assert_eq!(scene.pass().await, [0, 1, 1]);
    assert_eq!(scene.pass().await, [0, 1, 1]);
    scene.fake.delete("TriggerAuthentication", "auth");
    scene.fake.sync().await;
    assert_eq!(scene.pass().await, [1, 2, 1]);
}

#[tokio::test]
async fn nothing_shows_within_the_grace_period() {
    let mut scene = Scene::new(&worker(), Duration::from_hours(24)).await;
    assert_eq!(scene.pass().await, [0; 3]);
    scene.store(&credentials("url")).await;
    assert_eq!(scene.pass().await, [0; 3]);
}

#[tokio::test]
async fn what_another_objects_change_has_broken_gets_its_event_after_a_minute() {
    let mut scene = Scene::new(&(worker() + &credentials("url")), Duration::from_hours(24)).await;
    assert_eq!(scene.pass().await, [0; 3]);
    scene.store(&credentials("uri")).await;
    assert_eq!(scene.pass().await, [0; 3]);
    scene.rest(45).await;
    assert_eq!(scene.pass().await, [0; 3]);
    scene.rest(15).await;
    assert_eq!(scene.fake.stored("Event").len(), 1);
    assert_eq!(scene.pass().await, [0, 1, 0]);
    scene.store(&credentials("url")).await;
    assert_eq!(scene.pass().await, [0, 1, 1]);
}

#[tokio::test]
async fn a_cache_that_lags_causes_no_event() {
    let mut scene = Scene::new(&worker(), Duration::ZERO).await;
    scene.fake.store(&credentials("url"));
    assert_eq!(scene.pass().await[1], 0);
}

#[tokio::test]
async fn what_cannot_be_read_is_not_taken_for_fixed() {
    let mut scene = Scene::new(&(worker() + &credentials("uri")), Duration::ZERO).await;
    assert_eq!(scene.pass().await, [1, 1, 0]);
    scene.store(&credentials("uri")).await;
    scene.fake.fail("secrets", StatusCode::SERVICE_UNAVAILABLE);
    assert_eq!(scene.pass().await, [1, 1, 0]);
}

/// That many workers, each with a name of its own.
fn workers(count: usize) -> String {
    let named = |number| worker().replace("name: worker", &format!("name: worker-{number}"));
    (0..count).map(named).collect()
}

#[tokio::test]
async fn a_deprecation_is_counted_but_is_no_breakage() {
    let deprecated = worker().replace("queueName:", "metricName: jobs, queueName:");
    let mut scene = Scene::new(&(deprecated + &credentials("url")), Duration::ZERO).await;
    assert_eq!(scene.pass().await, [0; 3]);
    assert_eq!(
        scene.metric(r#"{namespace="default",impact="deprecated"}"#),
        1
    );
    assert_eq!(scene.metric("stored_findings"), 1);
    scene.store(&worker()).await;
    scene.pass().await;
    assert_eq!(scene.metric("stored_findings"), 0);
}

#[tokio::test]
async fn events_past_the_limit_of_a_pass_come_in_the_next() {
    let count = MOST_EVENTS_A_PASS + 10;
    let mut scene = Scene::new(&workers(count), Duration::ZERO).await;
    assert_eq!(scene.pass().await, [count, MOST_EVENTS_A_PASS, 0]);
    assert_eq!(scene.pass().await, [count, count, 0]);
    scene.store(&credentials("url")).await;
    assert_eq!(scene.pass().await, [0, count, MOST_EVENTS_A_PASS]);
    assert_eq!(scene.pass().await, [0, count, count]);
}

#[tokio::test]
async fn a_recovery_that_cannot_be_recorded_is_tried_again() {
    let mut scene = Scene::new(&worker(), Duration::ZERO).await;
    scene.pass().await;
    scene.store(&credentials("url")).await;
    scene.fake.fail("POST", StatusCode::TOO_MANY_REQUESTS);
    assert_eq!(scene.pass().await, [0, 1, 0]);
    scene.fake.recover();
    assert_eq!(scene.pass().await, [0, 1, 1]);
}

#[tokio::test]
async fn the_first_pass_publishes_before_it_is_complete() {
    let mut scene = Scene::new(&workers(BATCH + 1), Duration::ZERO).await;
    let (fake, pass) = (scene.fake.clone(), scene.monitor.pass());
    tokio::select! {
        () = pass => panic!("it ended before its first Event"),
        () = async { while fake.stored("Event").is_empty() { tokio::task::yield_now().await } } => {}
    }
    assert_eq!(
        [BROKEN, "first_pass_complete"].map(|name| scene.metric(name)),
        [BATCH, 0]
    );
    scene.pass().await;
    assert_eq!(
        [BROKEN, "first_pass_complete"].map(|name| scene.metric(name)),
        [BATCH + 1, 1]
    );
}

fn failing_worker() -> String {
    let status = "status: {conditions: [{type: Ready, status: 'False', reason: TriggerError}]}";
    worker().replace(
        "kind: ScaledObject,",
        &format!("kind: ScaledObject, {status},"),
    )
}

fn hpa(condition: &str) -> String {
    let metadata = "name: keda-hpa-worker, labels: {scaledobject.keda.sh/name: worker}";
    let target = "{apiVersion: apps/v1, kind: Deployment, name: worker}";
    let body = format!("spec: {{scaleTargetRef: {target}}}, status: {{conditions: [{condition}]}}");
    document("autoscaling/v2", "HorizontalPodAutoscaler", metadata, &body)
}

#[tokio::test]
async fn a_failure_that_keda_reports_counts_with_its_cause() {
    let about =
        "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, namespace: default, name: worker}";
    let error = "dial amqp://app:hunter2@broker.queues: lookup broker.queues: no such host";
    let body = format!("involvedObject: {about}, reason: KEDAScalerFailed, message: '{error}'");
    let objects = credentials("url") + &document("v1", "Event", "name: failed", &body);
    let mut scene = Scene::new(&(objects + &failing_worker()), Duration::ZERO).await;
    assert_eq!(scene.pass().await, [1, 1, 0]);
    assert_eq!(scene.metric(r#"rule="trigger-dns-failed""#), 1);
    let events = scene.fake.stored("Event");
    let said = events
        .iter()
        .find(|one| one["reason"] == "ScalingBroken")
        .unwrap()
        .to_string();
    assert!(
        said.contains("the DNS lookup fails") && !said.contains("broker.queues"),
        "{said}"
    );

    scene.fake.take_calls();
    scene.pass().await;
    assert!(
        !scene
            .fake
            .take_calls()
            .iter()
            .any(|call| call.contains("events"))
    );
    scene.store(&worker()).await;
    assert_eq!(scene.pass().await, [0, 1, 1]);
}

#[tokio::test]
async fn a_failure_that_a_finding_explains_counts_once() {
    let mut scene = Scene::new(&failing_worker(), Duration::ZERO).await;
    assert_eq!(scene.pass().await, [1, 1, 0]);
    assert_eq!(scene.metric(r#"rule="auth-not-found""#), 1);
}

#[tokio::test]
async fn an_hpa_counts_when_it_fails_and_not_when_it_rests() {
    let inactive = |reason| {
        hpa(&format!(
            "{{type: ScalingActive, status: 'False', reason: {reason}}}"
        ))
    };
    let objects = credentials("url") + &worker() + &inactive("ScalingDisabled");
    let mut scene = Scene::new(&objects, Duration::ZERO).await;
    assert_eq!(scene.pass().await, [0; 3]);
    scene.store(&inactive("FailedGetResourceMetric")).await;
    assert_eq!(scene.pass().await, [1, 1, 0]);
    assert_eq!(scene.metric(r#"rule="hpa-metrics-unavailable""#), 1);
}
