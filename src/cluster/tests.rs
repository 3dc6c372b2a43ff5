//! The cache and the view, against a cluster in memory.

use std::{cell::Cell, sync::Arc, time::Duration};

use http::StatusCode;

use super::{
    Budget, Outcome, View,
    cache::{Cache, Collection, State},
    testing::FakeCluster,
    view::Asked,
};
use crate::engine::{
    finding::Finding,
    model::{Body, FieldPath, Key, Kind, Object, Reader, Relation},
    rules::UNCHECKED,
    testing::{authentication, document, objects},
    world::{Lookup, UnknownReason, World},
};

fn key(kind: Kind, name: &str) -> Key {
    Key::new(kind, "default", name)
}

fn secret(name: &str, entry: &str) -> String {
    let data = format!("stringData: {{{entry}: value}}");
    document("v1", "Secret", &format!("name: {name}"), &data)
}

fn collection(kind: Kind, namespace: Option<&str>) -> Collection {
    let namespace = namespace.map(Into::into);
    Collection { kind, namespace }
}

/// `found`, `absent`, or the doubt.
fn outcome(lookup: Lookup<Arc<Object>>) -> String {
    match lookup {
        Lookup::Found(_) => "found".into(),
        Lookup::Absent => "absent".into(),
        Lookup::Unknown(unknown) => format!("{unknown:?}"),
    }
}

#[test]
fn the_cache_calls_an_object_absent_only_where_it_has_listed() {
    let wanted = key(Kind::Deployment, "worker");
    for (namespace, state, answers) in [
        (None, State::Synced, true),
        (None, State::Stale, true),
        (None, State::Unserved, true),
        (None, State::Starting, false),
        (None, State::Failed(UnknownReason::Forbidden), false),
        (Some("default"), State::Synced, true),
        (Some("other"), State::Synced, false),
    ] {
        let mut cache = Cache::default();
        cache.set_state(&collection(Kind::Deployment, namespace), state);
        let answer = cache.get(&wanted).map(outcome);
        let expected = answers.then(|| "absent".to_owned());
        assert_eq!(answer, expected, "{namespace:?} {state:?}");
    }
}

#[test]
fn a_new_list_replaces_its_own_namespace_alone() {
    let bare = |namespace, name| Arc::new(Object::bare(Key::new(Kind::Secret, namespace, name)));
    let mut cache = Cache::default();
    cache.index.extend([bare("a", "old"), bare("b", "kept")]);
    cache.replace(&collection(Kind::Secret, Some("a")), vec![bare("a", "new")]);
    let names = cache.index.all(&Kind::Secret).map(|one| &one.key.name);
    assert_eq!(Vec::from_iter(names), ["new", "kept"]);
}

#[test]
fn a_late_read_of_an_older_revision_is_not_cached() {
    let read = objects(&secret("broker", "url")).remove(0);
    let mut cache = Cache::default();
    cache.index.insert(Object {
        revision: read.revision + 1,
        ..Object::bare(read.key.clone())
    });
    cache.fill(&Arc::new(read.clone()));
    assert_eq!(cache.index.get(&read.key).unwrap().body, Body::Bare);
}

#[tokio::test]
async fn a_secret_is_read_once_for_each_revision() {
    let fake = FakeCluster::new(&secret("broker", "url")).await;
    let has = async |entry| {
        let get = |view: &View| view.get(&key(Kind::Secret, "broker"));
        let secret = fake.view().settle(get).await.found().unwrap();
        let has = secret.contents().unwrap().entries.get(entry).is_some();
        (has, fake.take_calls().len())
    };
    assert_eq!(has("url").await, (true, 1));
    fake.sync().await;
    assert_eq!(has("url").await, (true, 0));
    fake.store(&secret("broker", "uri"));
    fake.sync().await;
    assert_eq!(has("url").await, (false, 1));
}

#[tokio::test]
async fn a_read_that_fails_or_is_past_the_budget_is_unknown() {
    let fake = FakeCluster::new(&(secret("a", "url") + &secret("b", "url"))).await;
    let get = |view: &View| ["a", "b"].map(|name| outcome(view.get(&key(Kind::Secret, name))));
    for (status, unknown) in [
        (StatusCode::FORBIDDEN, "Forbidden"),
        (StatusCode::TOO_MANY_REQUESTS, "Unavailable"),
    ] {
        fake.fail("secrets", status);
        assert_eq!(fake.view().settle(get).await, [unknown; 2]);
    }
    fake.recover();
    for (seconds, reads, expected) in [
        (0, 9, ["Unavailable"; 2]),
        (60, 1, ["found", "TooManyReads"]),
    ] {
        let (time, time_for_reads) = (Duration::from_secs(90), Duration::from_secs(seconds));
        let mut view = View::new(
            &fake.cluster,
            Budget {
                time,
                time_for_reads,
                reads,
            },
        );
        assert_eq!(view.settle(get).await, expected);
    }
}

#[tokio::test]
async fn what_is_distrusted_is_read_past_a_cache_that_lags() {
    let fake = FakeCluster::new("").await;
    fake.store(&authentication(""));
    let wanted = key(Kind::TriggerAuthentication, "auth");
    let (mut view, get) = (fake.view(), |view: &View| outcome(view.get(&wanted)));
    assert_eq!(view.settle(get).await, "absent");
    assert!(view.is_cached_as_absent(&wanted));
    view.distrust(Asked::Object(wanted.clone()));
    assert_eq!(view.settle(get).await, "found");
    assert!(!view.is_cached_as_absent(&wanted));
}

#[tokio::test]
async fn a_kind_is_listed_only_once_discovery_shows_it() {
    let fake = FakeCluster::new("").await;
    let producers = async || {
        let mut view = fake.view();
        let relation = Relation::Produces(key(Kind::Secret, "broker"));
        view.distrust(Asked::Related(relation.clone()));
        let related = view.settle(|view| view.related(&relation)).await;
        assert_eq!(related.unknown, None);
        (related.objects.len(), fake.take_calls())
    };
    assert_eq!(producers().await, (0, vec!["GET /apis".into()]));

    let version = "bitnami.com/v1alpha1";
    fake.store(&document(
        version,
        "SealedSecret",
        "name: broker",
        "spec: {}",
    ));
    let list = format!("GET /apis/{version}/sealedsecrets");
    assert_eq!(producers().await, (1, vec!["GET /apis".into(), list]));
}

#[tokio::test]
async fn requests_that_wait_together_share_one_read() {
    let fake = FakeCluster::new(&secret("broker", "url")).await;
    let get = |view: &View| outcome(view.get(&key(Kind::Secret, "broker")));
    let requests = (0..20).map(async |_| fake.view().settle(get).await);
    assert_eq!(futures::future::join_all(requests).await, ["found"; 20]);
    assert_eq!(fake.take_calls().len(), 1);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn slow_rules_do_not_run_again_for_each_cached_answer() {
    struct Denial(Finding);
    impl Outcome for Denial {
        fn faults(&self) -> impl Iterator<Item = &Finding> {
            std::iter::once(&self.0)
        }

        fn dependencies(&self) -> impl Iterator<Item = &Key> {
            std::iter::empty()
        }
    }

    let fake = FakeCluster::new("").await;
    let runs = Cell::new(0);
    let judge = |view: &View| {
        runs.set(runs.get() + 1);
        for number in 0..10 {
            view.get(&key(Kind::Deployment, &format!("worker-{number}")));
        }
        std::thread::sleep(Duration::from_millis(15));
        Denial(UNCHECKED.finding(FieldPath::of("spec"), "no", "correct it"))
    };
    fake.view().confirm(judge).await;
    // One that is cut short, one that is whole, and one with the live answers.
    assert_eq!((runs.get(), fake.take_calls().len()), (3, 10));
}

#[test]
fn the_manifests_grant_each_built_in_producer_in_its_scope() {
    let documents = crate::yaml::values(include_str!("../../manifests/rbac.yaml"));
    let documents: Vec<_> = documents.map(Result::unwrap).collect();
    for (kind, producer) in Reader::default().producers.iter() {
        let role = if kind.is_namespaced() {
            "scaleguard-namespaced"
        } else {
            "scaleguard"
        };
        let roles = documents
            .iter()
            .filter(|one| one["metadata"]["name"] == role);
        let mut rules = roles.filter_map(|role| role["rules"].as_array()).flatten();
        let grants = |rule: &serde_json::Value| {
            let resources = rule["resources"].as_array().unwrap();
            rule["apiGroups"][0] == kind.group()
                && resources.iter().any(|one| *one == *producer.resource)
        };
        assert!(rules.any(grants), "{kind} of {}", kind.group());
    }
}
