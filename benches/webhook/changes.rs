//! Edits an authentication that 1,000 objects use, and Secrets that none does.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{
    fixture::Fixture,
    harness::eventually,
    objects::{self, NAMESPACE},
};

const USERS: usize = 1000;
const EDITS: usize = 5;
const SECRET_EDITS: usize = 200;
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(2);

pub fn measure() {
    let fixture = Fixture::start();
    let cluster = &fixture.cluster;
    let [secret, authentication, _] = objects::dependencies("shared");
    let [unrelated, ..] = objects::dependencies("unrelated");
    fixture.add(1, |_| {
        vec![secret.clone(), authentication.clone(), unrelated.clone()]
    });
    fixture.add(USERS, |number| {
        let name = objects::name(number);
        let [secret, _, deployment] = objects::dependencies(&name);
        vec![
            secret,
            deployment,
            objects::scaled_object(&name, "shared-auth"),
        ]
    });
    cluster.set_in_each_webhook("objectSelector", &json!({}));
    let start = || cluster.serve(&["--keda-version=2.20"]);
    let first = start();
    cluster.warn_on_change();
    drop(first);

    let edit = |parameter: &str, key: &str| {
        let path = format!("/apis/keda.sh/v1alpha1/namespaces/{NAMESPACE}/triggerauthentications");
        let host = json!({"parameter": parameter, "name": "shared", "key": "url"});
        let extra = json!({"parameter": "vhostName", "name": "shared", "key": key});
        let patch = json!({"spec": {"secretTargetRef": [host, extra]}});
        let (request, started) = (
            format!("PATCH {path}/shared-auth?dryRun=All"),
            Instant::now(),
        );
        let response = cluster.api_server.request(&request, &patch);
        assert!(response.is_success(), "{response:?}");
        (started.elapsed(), response.head)
    };
    println!(
        "\n| Edit with {USERS} users | Secrets | Longest, ms | Reported broken | Reported unchecked | Met |"
    );
    println!("|---|---|--:|--:|--:|---|");
    let row = |is_breaking: bool, cache: &str, rounds: usize| {
        let (name, parameter) = if is_breaking {
            ("breaking", "hots")
        } else {
            ("valid", "host")
        };
        let answers = (0..rounds).map(|_| edit(parameter, "token"));
        let (longest, warnings) = answers.max().unwrap();
        let more = number_before(&warnings, " more; in the first");
        let broken = more + warnings.matches("ScaledObject \\\"").count();
        let unchecked = number_before(&warnings, &format!(" of the {USERS} objects"));
        let is_told = match is_breaking {
            true => broken > 0 && broken + unchecked == USERS,
            false => broken == 0 && (unchecked > 0 || cache == "cached"),
        };
        let is_met = if is_told && longest < LOOKUP_TIMEOUT {
            "yes"
        } else {
            "no"
        };
        println!(
            "| {name} | {cache} | {} | {broken} | {unchecked} | {is_met} |",
            longest.as_millis()
        );
    };
    {
        let _fresh = start();
        row(true, "unread", 1);
    }
    let replica = start();
    row(false, "unread", 1);

    // Before the first pass over stored objects, which makes calls of its own.
    let answered = || replica.metric("scaleguard_admission_requests_total", &[("kind", "Secret")]);
    let started = Instant::now();
    let ((), calls) = fixture.calls_during(|| {
        for number in 0..SECRET_EDITS {
            let request = format!("PATCH /api/v1/namespaces/{NAMESPACE}/secrets/unrelated");
            let data = Value::from_iter([(format!("key-{number}"), "value")]);
            cluster.api(&request, &json!({"stringData": data}));
        }
    });
    let each = started.elapsed() / SECRET_EDITS as u32;
    assert_eq!(
        answered(),
        SECRET_EDITS as f64,
        "some edits missed the webhook"
    );

    eventually("every Secret is read", || {
        replica.metric("scaleguard_first_pass_complete", &[]) == 1.0
    });
    row(true, "cached", EDITS);
    row(false, "cached", EDITS);
    let is_met = if calls.is_empty() { "yes" } else { "no" };
    println!("\n| Edits of an unrelated Secret | Mean, ms | API calls | Met |\n|--:|--:|--:|---|");
    println!(
        "| {SECRET_EDITS} | {:.1} | {} | {is_met} |",
        each.as_secs_f64() * 1e3,
        calls.len()
    );
}

/// Zero if the warnings lack these words.
fn number_before(warnings: &str, words: &str) -> usize {
    let before = warnings.split_once(words).map(|(before, _)| before);
    before.map_or(0, |text| text.rsplit(' ').next().unwrap().parse().unwrap())
}
