//! Keeps four of the worst objects in flight, and sees how an ordinary request fares.

use std::{
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    harness::{Cluster, ROOT, http},
    objects::{self, NAMESPACE},
    usage::memory_of,
};

const IN_FLIGHT: usize = 4;
const ROUNDS: usize = 3;
/// The API server refuses a request of more than 3 MiB.
const LARGEST: usize = (3 << 20) - (64 << 10);
/// Half of the manifests' limit, in MiB.
const MOST_MEMORY: f64 = 128.0;

pub fn measure() {
    let cluster = Cluster::start();
    let rules = format!("--config={ROOT}/examples/custom-rules.yaml");
    cluster.create_namespace(NAMESPACE);
    println!(
        "\n| Four at once | MB | Denied | Longest, s | Ordinary denied | Longest, s | /healthz, ms | Peak, MiB | Met |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|---|");
    for (name, object) in worst() {
        let replica = cluster.serve(&["--keda-version=2.20", &rules]);
        let is_denied = |object: &Value| {
            let (started, kind) = (
                Instant::now(),
                object["kind"].as_str().unwrap().to_lowercase(),
            );
            let request =
                format!("POST /apis/keda.sh/v1alpha1/namespaces/{NAMESPACE}/{kind}s?dryRun=All");
            let body = cluster.api_server.request(&request, object).body;
            (body.contains("denied the request"), started.elapsed())
        };
        let (mut ordinary, mut health) = (Vec::new(), Duration::ZERO);
        let hostile: Vec<_> = thread::scope(|scope| {
            let send = || [(); ROUNDS].map(|()| is_denied(&object));
            let senders = [(); IN_FLIGHT].map(|()| scope.spawn(send));
            while !senders.iter().all(|sender| sender.is_finished()) {
                ordinary.push(is_denied(&objects::scaled_object("worker", "absent")));
                let started = Instant::now();
                assert!(
                    http::get(replica.endpoint.admin, "/healthz")
                        .unwrap()
                        .is_success()
                );
                health = health.max(started.elapsed());
                thread::sleep(Duration::from_millis(50));
            }
            senders
                .into_iter()
                .flat_map(|sender| sender.join().unwrap())
                .collect()
        });
        let peak = memory_of(replica.id()).expect("it exited").peak;
        let is_met = peak < MOST_MEMORY && hostile.iter().chain(&ordinary).all(|answer| answer.0);
        println!(
            "| {name} | {:.1} | {} | {} | {} | {peak:.0} | {} |",
            object.to_string().len() as f64 / 1e6,
            summary(&hostile),
            summary(&ordinary),
            health.as_millis(),
            if is_met { "yes" } else { "no" },
        );
    }
}

fn summary(answers: &[(bool, Duration)]) -> String {
    let denied = answers.iter().filter(|answer| answer.0).count();
    let longest = answers
        .iter()
        .map(|answer| answer.1)
        .max()
        .unwrap_or_default();
    format!(
        "{denied} of {} | {:.2}",
        answers.len(),
        longest.as_secs_f64()
    )
}

/// Each is broken. Those that are within scaleguard's limits make it do the most work.
fn worst() -> Vec<(&'static str, Value)> {
    let scaled = |triggers: Vec<Value>| {
        let spec = json!({"scaleTargetRef": {"name": "worker"}, "triggers": triggers});
        json!({"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "metadata": {"name": "worker"}, "spec": spec})
    };
    let kafka = json!({"type": "kafka", "metadata": {}});
    // They differ in their last 40 letters, so that each comparison goes all the way.
    let long_name =
        |number: usize| format!("{}{}", "A".repeat(200), format!("{number:05}").repeat(8));

    let mut labelled = scaled(vec![kafka.clone()]);
    // Long ones: with 128,000 short ones, the API server times out before it calls any webhook.
    labelled["metadata"]["labels"] = (0..LARGEST / 132)
        .map(|number| (format!("{number:063}"), "x".repeat(63)))
        .collect();

    let unread = (0..36).map(|number| {
        (
            format!("bootstrapServer{number}"),
            "x".repeat(LARGEST / 500 / 36 - 25),
        )
    });
    let misspelt = json!({"type": "kafka", "metadata": Value::from_iter(unread)});

    // As many operators and bytes as a query may have, to be parsed.
    let query = format!("{}up", "a{b='c',d='e',f=''}+".repeat(200));
    let padded = json!({"type": "prometheus", "metadata": {"query": query, "customHeaders": "a=b,".repeat(500)}});

    let reader = |number: usize| json!({"type": "redis", "metadata": {"addressFromEnv": long_name(90_000 + number), "listName": "a"}});
    let source = |number| json!({"name": long_name(number), "valueFrom": {"secretKeyRef": {"name": format!("s{number}"), "key": "k".repeat(630)}}});
    let container =
        json!({"name": "a", "image": "a", "env": Value::from_iter((0..2900).map(source))});
    let mut job = scaled((0..256).map(reader).collect());
    job["kind"] = "ScaledJob".into();
    job["spec"] = json!({"triggers": job["spec"]["triggers"], "jobTargetRef": {"template": {"spec": {"containers": [container]}}}});

    vec![
        ("99,000 triggers", scaled(vec![kafka; LARGEST / 31])),
        ("23,000 labels", labelled),
        (
            "500 triggers of 36 unknown keys",
            scaled(vec![misspelt; 500]),
        ),
        ("500 long queries", scaled(vec![padded; 500])),
        ("2,900 long variables from missing Secrets", job),
    ]
}
