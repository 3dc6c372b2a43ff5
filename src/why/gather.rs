//! Reads the chain around one ScaledObject or ScaledJob.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Context;
use futures::{future::join_all, join};
use jiff::Timestamp;
use k8s_openapi::{
    api::{autoscaling::v2::HorizontalPodAutoscaler, batch::v1::Job, core::v1::Pod},
    apimachinery::pkg::{api::resource::Quantity, apis::meta::v1::LabelSelector},
};
use kube::{api::ListParams, core::Selector};
use serde::Deserialize;
use serde_json::Value;

use super::{
    find::Candidate,
    inspector::{Inspector, NoAnswer, Regarding, collection, segment},
    links, readings,
    state::{Conditions, Jobs, Maker, Scaled, State, Workload},
};
use crate::{
    cluster::Snapshot,
    config::Config,
    engine::{
        Judgement,
        installation::Presence,
        model::{Key, Kind, Relation},
        wording::quoted,
        world::{Lookup, World},
    },
};

pub async fn gather(
    inspector: Inspector,
    snapshot: &Snapshot,
    config: &Config,
    Candidate { object, json }: &Candidate,
) -> anyhow::Result<State> {
    let scaled =
        Scaled::deserialize(json).with_context(|| format!("cannot read {}", object.key))?;
    let judge = |world: &dyn World| {
        let judgement = config.engine.judge(object, world);
        let makers = makers(&judgement, world);
        (judgement, makers)
    };
    let (
        Judgement {
            resolved,
            mut findings,
        },
        makers,
    ) = snapshot.judge(judge).await;
    findings
        .iter_mut()
        .for_each(|finding| finding.reveal(|_| true));

    let (key, keda) = (&object.key, &resolved.keda);
    if matches!(keda.presence, Presence::Unseen) {
        let reason = "its Deployment is not among those that you can read";
        match config.engine.overrides.version {
            Some(_) => inspector.skip("KEDA's operator", reason),
            None => inspector.skip(
                "KEDA's operator",
                format_args!(
                    "{reason}, so KEDA {} is assumed; --keda-version names another",
                    keda.version
                ),
            ),
        }
    }
    let own = Regarding {
        key,
        uid: scaled.metadata.uid.as_deref(),
    };
    let target = scaled.spec.scale_target_ref.as_ref();
    let target = target.filter(|target| !target.name.is_empty());
    let target = target.map(|target| target.key(&key.namespace));
    let hpa_name = (scaled.status.hpa_name.clone()).or(object.hpa_name().map(String::from));
    let (events, operator, makers, hpa, target, jobs) = join!(
        inspector.warnings(key.kind.name(), &key.namespace, Some(&own)),
        async { workload(&inspector, &keda.operator()?.key).await },
        join_all(
            makers
                .into_iter()
                .map(|maker| with_status(&inspector, maker))
        ),
        hpa(&inspector, &key.namespace, hpa_name),
        async { workload(&inspector, target.as_ref()?).await },
        jobs(&inspector, key),
    );
    Ok(State {
        now: Timestamp::now(),
        key: key.clone(),
        version: keda.version,
        reported: config.policy.grade(object, findings.clone()),
        findings,
        events,
        operator,
        makers: makers.into_iter().flatten().collect(),
        metrics: metrics(&inspector, key, &scaled, &hpa).await,
        scaled,
        hpa,
        target,
        jobs,
        unchecked: inspector.into_unchecked(),
    })
}

/// The objects that promise the Secrets which it needs, as yet without their conditions.
fn makers(judgement: &Judgement, world: &dyn World) -> Vec<Maker> {
    let resolved = &judgement.resolved;
    let missing = resolved.unresolved.iter().map(|reference| &reference.key);
    let missing = missing
        .filter(|key| key.kind == Kind::Secret)
        .chain(resolved.stalled.keys());
    let secrets: BTreeSet<_> = resolved.secrets.iter().chain(missing).collect();
    let makers = secrets.into_iter().flat_map(|secret| {
        let makers = world.related(&Relation::Promises(secret.clone())).objects;
        // One that delivers from another namespace is known only once it has stalled.
        let stalled = resolved.stalled.get(secret).map(|stalled| &stalled.maker);
        let keys = makers
            .iter()
            .map(|maker| &maker.key)
            .chain(stalled)
            .cloned();
        BTreeSet::from_iter(keys).into_iter().map(|key| Maker {
            key,
            secret: secret.clone(),
            secret_is_absent: matches!(world.get(secret), Lookup::Absent),
            conditions: Conditions::default(),
        })
    });
    makers.collect()
}

async fn with_status(inspector: &Inspector, maker: Maker) -> Option<Maker> {
    let (_, json) = read(inspector, &maker.key).await?;
    Some(Maker {
        conditions: conditions(&json),
        ..maker
    })
}

/// An object of any kind, and the path of its collection.
async fn read(inspector: &Inspector, key: &Key) -> Option<(String, Value)> {
    let answer = async {
        let path = inspector.collection_of(&key.kind, &key.namespace).await?;
        let json = inspector.get(&path, &segment(&key.name)).await?;
        Ok((path, json))
    };
    inspector.note(key.in_full(), answer.await).found()
}

fn conditions(json: &Value) -> Conditions {
    Conditions::deserialize(&json["status"]["conditions"]).unwrap_or_default()
}

async fn workload(inspector: &Inspector, key: &Key) -> Option<Workload> {
    let (path, json) = read(inspector, key).await?;
    let count = |json: &Value| i32::deserialize(json).ok();
    let is_standard = matches!(key.kind, Kind::Deployment | Kind::StatefulSet);
    // Only its `scale` says where a custom kind keeps these.
    let (scale, selector) = if is_standard {
        let labels = LabelSelector::deserialize(&json["spec"]["selector"]).ok()?;
        (json.clone(), Selector::try_from(labels).ok()?.to_string())
    } else {
        let answer = inspector
            .get(&path, &format!("{}/scale", segment(&key.name)))
            .await;
        let scale: Value = inspector
            .note(format_args!("the scale of {key}"), answer)
            .found()?;
        let selector = String::deserialize(&scale["status"]["selector"]).unwrap_or_default();
        (scale, selector)
    };
    // A count of zero is left out, but so is all of the status until a controller has been there.
    let has_status = json["status"]
        .as_object()
        .is_some_and(|status| status.values().any(|value| value != 0));
    let owner = Regarding {
        key,
        uid: json["metadata"]["uid"].as_str(),
    };
    let (pods, events) = join!(
        pods(inspector, key, &selector),
        inspector.warnings(key.kind.name(), &key.namespace, Some(&owner))
    );
    Some(Workload {
        key: key.clone(),
        desired: count(&scale["spec"]["replicas"]).unwrap_or(0),
        existing: count(&scale["status"]["replicas"]).or(has_status.then_some(0)),
        ready: count(&json["status"]["readyReplicas"]).or((has_status && is_standard).then_some(0)),
        conditions: conditions(&json),
        pods,
        events,
    })
}

async fn pods(inspector: &Inspector, owner: &Key, selector: &str) -> Vec<Pod> {
    let what = format!("the pods of {owner}");
    if selector.is_empty() {
        inspector.skip(what, "it gives no selector for them");
        return Vec::new();
    }
    let unfinished = ListParams::default().fields("status.phase!=Succeeded,status.phase!=Failed");
    let path = collection::<Pod>(&owner.namespace);
    let pods = inspector.list(&path, unfinished.labels(selector)).await;
    inspector.note(what, pods).found().unwrap_or_default()
}

async fn hpa(
    inspector: &Inspector,
    namespace: &str,
    name: Option<String>,
) -> Lookup<HorizontalPodAutoscaler> {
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
    let selector = format!("scaledjob.keda.sh/name={}", key.name);
    let path = collection::<Job>(&key.namespace);
    let (all, pods, events) = join!(
        inspector.list(&path, ListParams::default().labels(&selector)),
        pods(inspector, key, &selector),
        inspector.warnings("Job", &key.namespace, None),
    );
    let all = inspector
        .note(format_args!("the Jobs of {key}"), all)
        .found()?;
    Some(Jobs { all, pods, events })
}

/// The values that the HPA does not have, as at zero replicas. Each read makes KEDA poll the trigger,
/// and a failed poll counts toward the fallback, so one that is known to fail is left alone.
async fn metrics(
    inspector: &Inspector,
    key: &Key,
    scaled: &Scaled,
    hpa: &Lookup<HorizontalPodAutoscaler>,
) -> BTreeMap<String, Result<f64, String>> {
    #[derive(Deserialize)]
    struct Sample {
        value: Quantity,
    }
    let metrics = match hpa {
        Lookup::Found(hpa) if !links::is_reported_failing(scaled) => readings::metrics(hpa),
        _ => Vec::new(),
    };
    let unread = metrics
        .iter()
        .filter(|own| own.is_external && own.current.is_none());
    let answers = unread.map(async |metric| {
        let root = "/apis/external.metrics.k8s.io/v1beta1/namespaces";
        let path = format!("{root}/{}/{}", key.namespace, segment(metric.name));
        let filter =
            ListParams::default().labels(&format!("scaledobject.keda.sh/name={}", key.name));
        let answer = match inspector.list::<Sample>(&path, filter).await {
            Ok(samples) => Ok(samples
                .iter()
                .filter_map(|own| readings::number(&own.value))
                .sum()),
            Err(NoAnswer::Failed(error)) => Err(error),
            Err(reason) => {
                let reason = match reason {
                    NoAnswer::Absent => "the external metrics API does not serve it".into(),
                    other => other.to_string(),
                };
                inspector.skip(
                    format_args!("the value of the metric {}", quoted(metric.name)),
                    reason,
                );
                return None;
            }
        };
        Some((metric.name.to_owned(), answer))
    });
    join_all(answers).await.into_iter().flatten().collect()
}
