//! The API server misbehaves while requests flow, and no verdict is wrong.

use std::thread;

use serde_json::{Value, json};

use crate::{
    fixtures::*,
    harness::{Cluster, Fault, Proxy, Registration, Replica, eventually, shared, while_repeating},
    verdicts::rules::namespace_with,
};

/// A replica that is asked directly, so that it can be asked while the API server is down.
pub struct Subject {
    pub replica: Replica,
    registration: Registration,
    pub namespace: String,
}

impl Subject {
    /// On the shared cluster, behind a proxy of its own.
    pub fn behind_proxy(flags: &[&str]) -> (Self, Proxy) {
        let cluster = &shared().cluster;
        let namespace = namespace_with(dependencies()).name;
        let proxy = Proxy::start(&cluster.api_server);
        let replica = cluster.spawn_through(
            proxy.address,
            &[&["--keda-version", "2.20", "--grace-period", "1h"], flags].concat(),
        );
        replica.wait_until_ready();
        (
            Self {
                replica,
                registration: cluster.registration(),
                namespace,
            },
            proxy,
        )
    }

    fn alone(cluster: &Cluster) -> Self {
        let replica = cluster.serve(&[]);
        cluster.create_namespace("shop");
        cluster.create("shop", dependencies());
        Self {
            replica,
            registration: cluster.registration(),
            namespace: "shop".into(),
        }
    }

    fn answer(&self, object: &Value) -> Value {
        self.respond(&review(&self.namespace, object))
    }

    pub fn respond(&self, review: &Value) -> Value {
        let response = self.replica.review(&self.registration, review.to_string());
        response.unwrap().json()["response"].take()
    }

    /// Gives the warnings.
    #[track_caller]
    fn allows(&self, object: &Value) -> String {
        let answer = self.answer(object);
        assert_eq!(answer["allowed"], true, "{answer}");
        answer["warnings"].to_string()
    }

    fn denies(&self, object: &Value) -> bool {
        self.answer(object)["allowed"] == false
    }

    fn is_synced(&self, kind: &str) -> bool {
        self.replica
            .metric("scaleguard_cache_synced", &[("resource", kind)])
            == 1.0
    }

    /// Runs `action` while a valid object is asked about again and again.
    fn under_traffic(&self, action: impl FnOnce()) {
        while_repeating(|| drop(self.allows(&worker())), action);
    }
}

fn using(authentication: &str) -> Value {
    scaled_object("worker", [trigger_using(authentication)])
}

/// The calls that requests cause, as opposed to watches, and to the monitor's reads for other tests.
pub fn reads(proxy: &Proxy, namespace: &str) -> Vec<String> {
    let mut calls = proxy.take_calls();
    calls.retain(|call| {
        call.split(['/', '?']).any(|part| part == namespace) && !call.contains("watch=true")
    });
    calls
}

#[test]
fn a_stale_cache_never_causes_a_denial() {
    let cluster = &shared().cluster;
    let (subject, proxy) = Subject::behind_proxy(&[]);
    let namespace = &subject.namespace;
    let conflicting = scaled_object("conflicting", [plain_trigger()])
        .with(json!({"spec": {"scaleTargetRef": {"name": "web"}}}));
    cluster.create(
        namespace,
        [
            secret("late-key", "other"),
            authentication("late-key", "late-key"),
            deployment("web", json!({})),
            conflicting.clone(),
        ],
    );
    let from_env = scaled_object(
        "worker",
        [queue_trigger().with(json!({"metadata": {"hostFromEnv": "URL"}}))],
    );
    let fixed_later = [
        using("late"),
        using("late-key"),
        from_env,
        scaled_object(
            "web",
            [plain_trigger().with(json!({"metadata": {"podSelector": "app=shop"}}))],
        ),
    ];
    eventually("each is denied", || {
        fixed_later.iter().all(|object| subject.denies(object))
    });

    subject.under_traffic(|| {
        proxy.set(Fault::FrozenWatches);
        cluster.create(
            namespace,
            [secret("late", "url"), authentication("late", "late")],
        );
        cluster.patch(
            namespace,
            &secret("late-key", "url"),
            secret("late-key", "url"),
        );
        let worker = deployment(
            "worker",
            json!({"env": [{"name": "URL", "value": "amqp://a.b"}]}),
        );
        cluster.patch(namespace, &worker, worker.clone());
        cluster.delete(namespace, &conflicting);
        fixed_later
            .iter()
            .for_each(|object| drop(subject.allows(object)));
        eventually("a fault is still denied", || {
            subject.denies(&using("never"))
        });

        // Only a new list can now bring the cache up to date.
        proxy.set(Fault::ExpiredWatches);
        eventually("a warm allow needs no call", || {
            proxy.take_calls();
            fixed_later
                .iter()
                .all(|object| subject.allows(object) == "null")
                && reads(&proxy, namespace).is_empty()
        });
    });
}

#[test]
fn an_api_server_that_stalls_or_sheds_load_gives_unchecked() {
    let cluster = &shared().cluster;
    let (subject, proxy) = Subject::behind_proxy(&["--lookup-timeout", "1s"]);
    let self_evident = scaled_object("worker", []);
    subject.under_traffic(|| {
        for (fault, name) in [(Fault::Stall, "stalled"), (Fault::TooManyRequests, "shed")] {
            proxy.set(fault);
            cluster.create(&subject.namespace, [authentication(name, "broker")]);
            assert!(
                subject.allows(&using(name)).contains("is unchecked"),
                "{fault:?}"
            );
            assert!(subject.denies(&self_evident));
            proxy.set(Fault::None);
            eventually("it recovers", || {
                subject.allows(&using(name)) == "null" && subject.denies(&using("never"))
            });
        }
    });
}

#[test]
fn hundreds_of_references_and_a_flood_of_denials_cost_a_bounded_number_of_calls() {
    let (subject, proxy) = Subject::behind_proxy(&["--lookup-timeout", "5s"]);
    proxy.take_calls();
    let huge = scaled_object(
        "worker",
        (0..500).map(|number| trigger_using(&format!("gone-{number}"))),
    );
    let answer = subject.answer(&huge);
    assert!(reads(&proxy, &subject.namespace).len() <= 128);
    let warnings: Vec<String> = serde_json::from_value(answer["warnings"].clone()).unwrap();
    assert!(
        warnings.concat().chars().count() <= 4096 && warnings.last().unwrap().contains("more"),
        "{warnings:?}"
    );
    assert!(answer.to_string().len() < 64 << 10);

    // Each request needs two objects read, and requests that wait together share their reads.
    thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| (0..25).for_each(|_| drop(subject.answer(&using("never")))));
        }
        subject.under_traffic(|| ());
    });
    assert!(reads(&proxy, &subject.namespace).len() < 16 * 25 * 2);
    eventually("a fault is still denied", || {
        subject.denies(&using("never"))
    });
}

#[test]
fn the_cluster_changes_under_it() {
    let cluster = Cluster::start();
    let subject = Subject::alone(&cluster);
    subject.under_traffic(|| {
        api_server_stalls(&cluster, &subject);
        api_server_restarts(&cluster, &subject);
        keda_is_upgraded(&cluster, &subject);
        grant_is_withdrawn(&cluster, &subject);
    });
    definitions_go_and_return(&cluster, &subject);
}

fn api_server_stalls(cluster: &Cluster, subject: &Subject) {
    cluster.api_server.signal("STOP");
    assert!(subject.allows(&using("never")).contains("is unchecked"));
    cluster.api_server.signal("CONT");
    eventually("it recovers", || subject.denies(&using("never")));
}

fn api_server_restarts(cluster: &Cluster, subject: &Subject) {
    cluster.api_server.stop();
    assert!(subject.allows(&using("never")).contains("is unchecked"));
    assert!(subject.replica.is_ready());
    cluster.api_server.start();
    cluster.wait_until_admitting();
    cluster.create("shop", [authentication("after", "broker")]);
    subject.allows(&using("after"));
    // Only the cache knows similar names.
    eventually("the watch is back", || {
        subject
            .answer(&using("aftre"))
            .to_string()
            .contains("did you mean")
    });
}

fn keda_is_upgraded(cluster: &Cluster, subject: &Subject) {
    let prefixed = deployment(
        "prefixed",
        json!({"envFrom": [{"prefix": "MQ_", "secretRef": {"name": "broker"}}]}),
    );
    cluster.create("shop", [prefixed]);
    let scaled = scaled_object(
        "prefixed",
        [queue_trigger().with(json!({"metadata": {"hostFromEnv": "MQ_url"}}))],
    );
    cluster.create("keda", [operator("2.17.3", json!([]))]);
    eventually("2.17 is known to ignore the prefix", || {
        subject.denies(&scaled)
    });
    let upgraded = operator("2.18.0", json!([]));
    cluster.patch("keda", &upgraded, upgraded.clone());
    subject.allows(&scaled);
}

fn grant_is_withdrawn(cluster: &Cluster, subject: &Subject) {
    cluster.create("shop", [authentication("empty", "gone")]);
    eventually("the missing Secret is denied", || {
        subject.denies(&using("empty"))
    });
    let role = "/apis/rbac.authorization.k8s.io/v1/clusterroles/scaleguard-namespaced";
    let granted = cluster.get(role)["rules"].take();
    let withdrawn: Value =
        serde_json::from_str(&granted.to_string().replace(r#""secrets""#, r#""nothing""#)).unwrap();
    cluster.api(&format!("PATCH {role}"), &json!({"rules": withdrawn}));
    eventually("it is unchecked", || {
        subject.answer(&using("empty"))["warnings"]
            .to_string()
            .contains("may not read it")
    });
    subject.allows(&using("empty"));
    cluster.api(&format!("PATCH {role}"), &json!({"rules": granted}));
    eventually("it is denied again", || subject.denies(&using("empty")));
}

/// They return with a schema so loose that it stores an object which scaleguard cannot parse.
fn definitions_go_and_return(cluster: &Cluster, subject: &Subject) {
    let independent = scaled_object("worker", [plain_trigger()]);
    while_repeating(
        || drop(subject.allows(&independent)),
        || {
            cluster.kubectl(&["delete", "-f", "tests/crds"]).ok();
            assert!(subject.replica.is_ready());
            let loose = definition("keda.sh", "TriggerAuthentication", json!({}))
                .to_string()
                .replace(r#""name":"v1""#, r#""name":"v1alpha1""#);
            cluster.create("", [serde_json::from_str(&loose).unwrap()]);
            let odd = keda(
                "TriggerAuthentication",
                "odd",
                json!({"secretTargetRef": "broker"}),
            );
            eventually("the kind is back", || {
                cluster.dry_run("shop", &odd).is_success()
            });
            cluster.create("shop", [odd, authentication("later", "broker")]);

            eventually("the watch goes on past it", || {
                subject
                    .answer(&using("latre"))
                    .to_string()
                    .contains("did you mean")
            });
            assert!(subject.is_synced("TriggerAuthentication"));
            assert!(subject.allows(&using("odd")).contains("has the wrong type"));
        },
    );
}
