//! `probe`, `why` and `audit` against KEDA itself, the HPA's controller, Prometheus and Redis.

mod stack;

use std::{
    io::{Read, Write},
    net::TcpStream,
    time::Instant,
};

use serde_json::{Value, json};

use self::stack::Stack;
use crate::{
    fixtures::*,
    harness::{Namespace, Outcome, eventually},
    probe::{file, is_clean, kill_midway},
    why::conditions,
};

/// A name, a trigger, and the cause of its failure.
type Case = (String, Value, Option<&'static str>);

fn cases(stack: &Stack) -> Vec<Case> {
    let prometheus = |address: &str| {
        let metadata = json!({"query": "vector(30)", "threshold": "10", "authModes": "basic"});
        json!({"type": "prometheus", "metadata": metadata.with(json!({"serverAddress": format!("http://{address}")}))})
    };
    let redis = |address: &str| json!({"type": "redis", "metadata": {"address": address, "listName": "jobs", "listLength": "2"}});
    let silent = stack.silent.local_addr().unwrap().to_string();
    let servers = [
        (
            "prometheus",
            prometheus as fn(&str) -> Value,
            stack.prometheus,
        ),
        ("redis", redis, stack.redis),
    ];
    let mut cases = Vec::new();
    for (scaler, trigger, address) in servers {
        for (name, address, login, cause) in [
            ("good", &*address.to_string(), scaler, None),
            (
                "password",
                &address.to_string(),
                "wrong",
                Some("trigger-credentials-refused"),
            ),
            (
                "host",
                "nowhere.invalid:1234",
                scaler,
                Some("trigger-dns-failed"),
            ),
            ("timeout", &silent, scaler, Some("trigger-unreachable")),
        ] {
            let trigger = trigger(address).with(json!({"authenticationRef": {"name": login}}));
            cases.push((format!("{scaler}-{name}"), trigger, cause));
        }
    }
    cases
}

fn logins() -> Vec<Value> {
    let data = json!({"keda": "keda", "default": "default", "right": PASSWORD, "wrong": format!("not-{PASSWORD}")});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "logins"}, "stringData": data});
    let logins = [
        ("prometheus", "keda", "right"),
        ("redis", "default", "right"),
        ("wrong", "default", "wrong"),
    ];
    let authentications = logins.map(|(name, user, password)| {
        let from = |parameter, key| json!({"parameter": parameter, "name": "logins", "key": key});
        keda(
            "TriggerAuthentication",
            name,
            json!({"secretTargetRef": [from("username", user), from("password", password)]}),
        )
    });
    [secret].into_iter().chain(authentications).collect()
}

fn workloads(cases: &[Case]) -> impl Iterator<Item = Value> {
    (cases.iter()).flat_map(|(name, trigger, _)| {
        [
            deployment(name, json!({})),
            scaled_object(name, [trigger.clone()]),
        ]
    })
}

/// Shown with `--nocapture`, to be read as a user would.
fn run(namespace: &Namespace, args: &[&str]) -> Outcome {
    let started = Instant::now();
    let outcome = namespace.scaleguard(args).run().omits(PASSWORD);
    if !args.contains(&"json") {
        println!(
            "$ scaleguard {}\n{}{}({:.1?})\n",
            args.join(" "),
            outcome.stderr,
            outcome.stdout,
            started.elapsed()
        );
    }
    outcome
}

#[test]
#[ignore = "needs KEDA, Redis and Prometheus: see docs/development.md"]
fn probe_why_and_audit() {
    let stack = Stack::start();
    let mut redis = TcpStream::connect(stack.redis).unwrap();
    write!(
        redis,
        "AUTH {PASSWORD}\r\nRPUSH jobs a b c d e f g\r\nQUIT\r\n"
    )
    .unwrap();
    redis.read_to_end(&mut Vec::new()).unwrap();

    let (cases, namespace) = (cases(&stack), stack.cluster.namespace());
    probe_finds_each_cause(&namespace, &cases);
    probe_takes_jobs_env_and_formulas(&stack, &namespace, &cases);
    eventually("the copies are gone", || {
        is_clean(&stack.cluster, &namespace)
    });

    let slow = file(logins().into_iter().chain(workloads(&cases[3..4])));
    let started = Instant::now();
    kill_midway(&stack.cluster, &namespace, &slow, &[]);
    eventually("the cluster has removed the copies", || {
        is_clean(&stack.cluster, &namespace)
    });
    println!("nothing is left {:.0?} after SIGKILL\n", started.elapsed());
    assert_eq!(stack.cluster.requests("POST", "pods"), 0);

    why_finds_each_cause(&stack, &namespace, &cases);
}

fn probe_finds_each_cause(namespace: &Namespace, cases: &[Case]) {
    let file = file(logins().into_iter().chain(workloads(cases)));
    let outcome = run(namespace, &["probe", file.to_str().unwrap(), "-o", "json"]);
    assert_eq!(outcome.code, Some(1), "{}", outcome.stderr);
    let results = outcome.json()["results"].take();
    for (index, (name, _, cause)) in cases.iter().enumerate() {
        let trigger = &results[index]["triggers"][0];
        println!("{name}: {trigger}");
        assert_eq!(
            trigger["cause"]["rule"].as_str(),
            *cause,
            "{name}: {trigger:#}"
        );
    }
    for (index, value, replicas) in [(0, 30.0, 3), (4, 7.0, 4)] {
        let trigger = &results[index]["triggers"][0];
        assert_eq!(
            json!([trigger["value"], trigger["active"], trigger["replicas"]]),
            json!([value, true, replicas])
        );
    }
}

fn probe_takes_jobs_env_and_formulas(stack: &Stack, namespace: &Namespace, cases: &[Case]) {
    let from_env = json!({"address": stack.redis.to_string(), "listName": "jobs", "listLength": "1", "passwordFromEnv": "PASSWORD"});
    let env = json!({"env": [{"name": "PASSWORD", "valueFrom": {"secretKeyRef": {"name": "logins", "key": "right"}}}]});
    let job = json!({"jobTargetRef": {"template": pods(env)}, "triggers": [{"type": "redis", "metadata": from_env}]});
    let empty = cases[0]
        .1
        .clone()
        .with(json!({"metadata": {"query": "sum(misspelt_total)"}}));
    let cpu = json!({"type": "cpu", "metricType": "Utilization", "metadata": {"value": "60"}});
    let inputs =
        [("a", 0), ("b", 4)].map(|(name, case)| cases[case].1.clone().with(json!({"name": name})));
    let formula = json!({"advanced": {"scalingModifiers": {"formula": "a + b", "target": "5"}}});
    let objects = [
        keda("ScaledJob", "report", job),
        scaled_object("empty", [empty, cpu, cases[5].1.clone()]),
        deployment("sum", json!({})),
        scaled_object("sum", inputs).with(json!({"spec": formula})),
    ];
    let file = file(logins().into_iter().chain(objects));
    (run(namespace, &["probe", file.to_str().unwrap()])
        .says("the value is 7; active; that gives 7 Jobs"))
    .says("its query returns an empty result [trigger-empty-result]")
    .says("skipped: trigger 1 (cpu)")
    .says("together: 8 replicas");
}

fn why_finds_each_cause(stack: &Stack, namespace: &Namespace, cases: &[Case]) {
    let (cluster, running) = (
        &stack.cluster,
        conditions(&["Ready=True"]).with(json!({"phase": "Running"})),
    );
    cluster.create("keda", [operator("2.20.2", json!([]))]);
    cluster.set_pods("keda", running.clone());
    let idle = cases[0]
        .1
        .clone()
        .with(json!({"metadata": {"query": "vector(0)"}}));
    let idle = [("idle".into(), idle, None)];
    cluster.create(
        &namespace.name,
        logins()
            .into_iter()
            .chain(workloads(cases))
            .chain(workloads(&idle)),
    );
    for (name, _, cause) in cases {
        eventually(&format!("why {name} has the cause {cause:?}"), || {
            cluster.set_pods(&namespace.name, running.clone());
            let json = run(namespace, &["why", name, "-o", "json"]).json();
            let counts = &json["replicas"];
            // A finding, such as that of a loopback address, may come before it.
            let last = json["causes"].as_array().unwrap().last();
            last.and_then(|own| own["rule"].as_str()) == *cause
                && (cause.is_some() || counts["ready"] == counts["wanted"])
        });
        run(namespace, &["why", name]);
    }
    run(namespace, &["why", "redis-good"])
        .ok()
        .says("why 4: trigger 0 (redis) asks for that many");
    let (all, audit) = (run(namespace, &["why", "-A"]), run(namespace, &["audit"]));
    let json = run(namespace, &["why", "-A", "-o", "json"]);
    for cause in cases.iter().filter_map(|case| case.2) {
        assert!(json.contains(cause) && audit.contains(cause), "{cause}");
    }
    all.says("9 objects: 6 not healthy");

    stack.operator.signal("STOP");
    run(namespace, &["why", "idle"]).says("[operator-not-answering]");
    stack.operator.signal("CONT");
    stack.adapter.signal("KILL");
    for name in ["idle", "redis-good"] {
        eventually("the outage shows", || {
            run(namespace, &["why", name]).contains("unavailable]")
        });
    }
}
