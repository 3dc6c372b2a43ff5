//! Reads the chain around one ScaledObject or ScaledJob.

use anyhow::Context;
use futures::{future::join_all, join};
use k8s_openapi::api::{autoscaling::v2::HorizontalPodAutoscaler, batch, core};
use kube::{api::ListParams, core::Selector};
use serde::Deserialize;

use super::{
    find::Candidate,
    judged::Judged,
    readings,
    state::{Jobs, Scaled, SecretProducer, State, Workload},
    steps,
    stored::{Hpa, JOB_LABEL, Pod, StoredWorkload, is_standard, unfinished_pods},
};
use crate::{
    cluster::{
        Inspector, MetricsApi, NoAnswer, Snapshot,
        inspector::{collection, segment},
    },
    config::Config,
    engine::{
        model::{Key, Kind, Text},
        wording::quoted,
        world::Lookup,
    },
};

pub async fn gather(
    inspector: &Inspector,
    connection: &kube::Config,
    snapshot: &Snapshot,
    config: &Config,
    Candidate { object, json }: &Candidate,
) -> anyhow::Result<State> {
    let key = &object.key;
    let scaled = Scaled::deserialize(json).with_context(|| format!("cannot read {key}"))?;
    let judged = snapshot
        .judge(|world| Judged::new(config, object, world))
        .await;
    let operator = judged.operator.clone();
    let mut state = judged.into_state(config, object, scaled);

    let producers = std::mem::take(&mut state.producers).into_iter();
    let (events, operator, producers, hpa, target, jobs) = join!(
        inspector.warnings_on(key, state.scaled.metadata.uid.as_deref()),
        workload(inspector, operator),
        join_all(producers.map(|producer| with_status(inspector, producer))),
        hpa(inspector, &key.namespace, state.hpa_name(object)),
        workload(inspector, state.target_key()),
        jobs(inspector, key),
    );
    let producers = producers.into_iter().flatten().collect();
    let mut state = State {
        events,
        operator,
        producers,
        hpa,
        target,
        jobs,
        ..state
    };
    read_metrics(inspector, connection, &mut state).await;
    state.unchecked.extend(inspector.take_unchecked());
    Ok(state)
}

async fn with_status(inspector: &Inspector, producer: SecretProducer) -> Option<SecretProducer> {
    let (_, stored) = inspector
        .read::<StoredWorkload>(&producer.key)
        .await
        .found()?;
    Some(SecretProducer {
        conditions: stored.conditions(),
        ..producer
    })
}

async fn workload(inspector: &Inspector, key: Option<Key>) -> Option<Workload> {
    let key = key?;
    let (path, stored) = inspector.read::<StoredWorkload>(&key).await.found()?;
    let (workload, selector) = if is_standard(&key.kind) {
        let selector = Selector::try_from(stored.selector()?).ok()?;
        (Workload::new(key, &stored, &stored), selector.to_string())
    } else {
        // Only its `scale` says where a custom kind keeps these.
        let answer = inspector
            .get(&path, &format!("{}/scale", segment(&key.name)))
            .await;
        let scale: StoredWorkload = inspector
            .note(format_args!("the scale of {key}"), answer)
            .found()?;
        let selector = String::deserialize(scale.status("selector")).unwrap_or_default();
        (Workload::new(key, &stored, &scale), selector)
    };
    let (pods, events) = join!(
        pods(inspector, &workload.key, &selector),
        inspector.warnings_on(&workload.key, stored.metadata.uid.as_deref())
    );
    Some(Workload {
        pods,
        events,
        ..workload
    })
}

async fn pods(inspector: &Inspector, owner: &Key, selector: &str) -> Vec<Pod> {
    let what = format!("the pods of {owner}");
    if selector.is_empty() {
        inspector.skip(what, "it gives no selector for them");
        return Vec::new();
    }
    let path = collection::<core::v1::Pod>(&owner.namespace);
    let pods = inspector
        .list(&path, unfinished_pods().labels(selector))
        .await;
    inspector.note(what, pods).found().unwrap_or_default()
}

async fn hpa(inspector: &Inspector, namespace: &str, name: Option<Text>) -> Lookup<Hpa> {
    let Some(name) = name else {
        return Lookup::Absent;
    };
    let path = collection::<HorizontalPodAutoscaler>(namespace);
    let answer = inspector.get(&path, &segment(&name)).await;
    inspector.note(format_args!("the HPA {}", quoted(&name)), answer)
}

async fn jobs(inspector: &Inspector, key: &Key) -> Option<Jobs> {
    if key.kind != Kind::ScaledJob {
        return None;
    }
    let selector = format!("{JOB_LABEL}={}", key.name);
    let (path, namespace) = (
        collection::<batch::v1::Job>(&key.namespace),
        [&*key.namespace].into(),
    );
    let (all, pods, events) = join!(
        inspector.list(&path, ListParams::default().labels(&selector)),
        pods(inspector, key, &selector),
        inspector.warnings(&namespace, "involvedObject.kind=Job"),
    );
    let all = inspector
        .note(format_args!("the Jobs of {key}"), all)
        .found()?;
    Some(Jobs { all, pods, events })
}

/// The values that the HPA does not have, as at zero replicas.
async fn read_metrics(inspector: &Inspector, connection: &kube::Config, state: &mut State) {
    let hpa = state.hpa().filter(|_| steps::may_ask_for_values(state));
    let metrics = hpa.into_iter().flat_map(readings::metrics);
    let unread = metrics.filter(|own| own.is_external && own.current.is_none());
    let names = Vec::from_iter(unread.map(|metric| metric.name.to_owned()));
    if names.is_empty() {
        return;
    }
    let api = MetricsApi::new(connection);
    let Some(api) = inspector.note("the external metrics API", api).found() else {
        return;
    };
    let answers = join_all(names.iter().map(|name| api.value(&state.key, name))).await;
    for (name, answer) in names.into_iter().zip(answers) {
        let what = format!("the value of the metric {}", quoted(&name));
        match answer {
            Ok(value) => drop(state.metrics.insert(name, Ok(value))),
            Err(NoAnswer::Failed(error)) => drop(state.metrics.insert(name, Err(error))),
            Err(NoAnswer::TimedOut) => state.has_silent_operator = true,
            Err(NoAnswer::Absent) => {
                inspector.skip(what, "the external metrics API does not serve it")
            }
            Err(reason) => inspector.skip(what, reason),
        }
    }
}
