//! Reads the chains of all objects at once, with lists whose number does not grow with theirs.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::ensure;
use futures::join;
use k8s_openapi::api::{autoscaling::v2::HorizontalPodAutoscaler, batch, core};
use kube::{
    api::ListParams,
    core::{Selector, SelectorExt},
};
use serde::de::IgnoredAny;

use super::{
    diagnosis::diagnose,
    judged::Judged,
    overview::Overview,
    state::{Jobs, Scaled, State, Status, Workload},
    stored::{Hpa, JOB_LABEL, Job, Pod, Stored, StoredWorkload, unfinished_pods},
};
use crate::{
    cluster::{
        Event, Inspector, Snapshot,
        inspector::{collection, collection_of, keda_collection},
        progress,
    },
    config::Config,
    engine::{
        model::{Key, Kind},
        world::{Lookup, UnknownReason},
    },
};

/// An empty namespace stands for all.
pub async fn survey(
    client: kube::Client,
    namespace: &str,
    config: &Config,
) -> anyhow::Result<Overview> {
    let inspector = Inspector::new(client.clone(), config.engine.reader.clone());
    let (scope, all) = (BTreeSet::from([namespace]), ListParams::default);
    let namespaces = Vec::from_iter((!namespace.is_empty()).then(|| namespace.into()));
    let (snapshot, statuses, hpas) = join!(
        Snapshot::take(client, namespaces, &config.engine),
        statuses(&inspector, &scope),
        inspector.list_in::<Hpa>(
            "the HPAs",
            &scope,
            collection::<HorizontalPodAutoscaler>,
            all()
        ),
    );
    let snapshot = snapshot?;
    let mut objects = snapshot.keda_objects()?;
    let mut statuses = statuses?;
    objects.retain(|object| statuses.contains_key(&object.key));
    let judged = snapshot
        .map(&objects, |object, world| Judged::new(config, object, world))
        .await;

    let mut found_hpas = HashMap::<_, _>::from_iter(
        (hpas.items.into_iter()).map(|hpa| (hpa.metadata.key(&Kind::Hpa), hpa)),
    );
    let (mut states, mut operators) = (Vec::new(), Vec::new());
    for (object, judged) in objects.iter().zip(judged) {
        let mut scaled = statuses.remove(&object.key).unwrap_or_default();
        scaled.spec = object.scaled().cloned().unwrap_or_default();
        operators.push(judged.operator.clone());
        let mut state = judged.into_state(config, object, scaled);
        let key = state
            .hpa_name(object)
            .map(|name| Key::new(Kind::Hpa, &*object.key.namespace, name));
        state.hpa = match key.and_then(|key| found_hpas.remove(&key)) {
            Some(hpa) => Lookup::Found(hpa),
            None if hpas.unread.is_empty() || state.is_job() => Lookup::Absent,
            None => Lookup::Unknown(UnknownReason::Unavailable),
        };
        states.push(state);
    }

    progress(format_args!("listing workloads, pods and Events"));
    let around = Surroundings::read(&inspector, &scope, &states, &operators).await;
    let mut overview = Overview::new(inspector.take_unchecked());
    for (mut state, operator) in states.into_iter().zip(operators) {
        around.complete(&mut state, operator);
        overview.add(diagnose(&state));
    }
    Ok(overview)
}

/// Of each ScaledObject and ScaledJob, as yet without its spec.
async fn statuses(
    inspector: &Inspector,
    scope: &BTreeSet<&str>,
) -> anyhow::Result<HashMap<Key, Scaled>> {
    let mut all = HashMap::new();
    for kind in [Kind::ScaledObject, Kind::ScaledJob] {
        let path = |namespace: &str| keda_collection(&kind, namespace);
        let what = format!("the {kind} objects");
        let listed = inspector
            .list_in::<Stored<IgnoredAny, Status>>(&what, scope, path, ListParams::default())
            .await;
        ensure!(
            listed.unread.is_empty(),
            "cannot list {}",
            inspector.take_unchecked().join("; ")
        );
        for stored in listed.items {
            let scaled = Scaled {
                metadata: stored.metadata,
                status: stored.status.unwrap_or_default(),
                ..Scaled::default()
            };
            all.insert(scaled.metadata.key(&kind), scaled);
        }
    }
    Ok(all)
}

#[derive(Default)]
struct Surroundings {
    /// The targets, the operators, and the producers of Secrets.
    objects: HashMap<Key, StoredWorkload>,
    pods: Vec<Pod>,
    /// The positions of the pods, by namespace, label and value.
    labelled: HashMap<[String; 3], Vec<usize>>,
    /// By ScaledJob. `None` if they could not be listed.
    jobs: Option<HashMap<Key, Vec<Job>>>,
    /// By kind, namespace and name.
    events: HashMap<[String; 3], Vec<Event>>,
}

impl Surroundings {
    async fn read(
        inspector: &Inspector,
        scope: &BTreeSet<&str>,
        states: &[State],
        operators: &[Option<Key>],
    ) -> Self {
        let producers = states
            .iter()
            .flat_map(|state| &state.producers)
            .map(|producer| producer.key.clone());
        let targets = states.iter().filter_map(State::target_key);
        let wanted = targets
            .chain(operators.iter().flatten().cloned())
            .chain(producers)
            .collect();
        let with_jobs = states.iter().filter(|state| state.is_job());
        let with_jobs = BTreeSet::from_iter(with_jobs.map(|state| &*state.key.namespace));
        let of_jobs = ListParams::default().labels(JOB_LABEL);
        let (objects, jobs, of_keda, of_workloads) = join!(
            objects(inspector, &wanted),
            inspector.list_in::<Job>(
                "the Jobs",
                &with_jobs,
                collection::<batch::v1::Job>,
                of_jobs
            ),
            inspector.warnings(scope, "involvedObject.apiVersion=keda.sh/v1alpha1"),
            inspector.warnings(scope, "reason=FailedCreate"),
        );

        // The pods of a workload that has all of them ready have nothing to add.
        let short = objects.iter().filter(|(_, stored)| {
            stored
                .replicas()
                .is_some_and(|count| count > 0 && stored.status("readyReplicas") != count)
        });
        let namespaces = short
            .map(|(key, _)| &*key.namespace)
            .chain(with_jobs)
            .collect();
        let pods = inspector
            .list_in::<Pod>(
                "the pods",
                &namespaces,
                collection::<core::v1::Pod>,
                unfinished_pods(),
            )
            .await;

        let mut around = Self {
            objects,
            ..Self::default()
        };
        for pod in pods.items {
            for (label, value) in &pod.metadata.labels {
                let entry = [&pod.metadata.namespace, label, value].map(String::from);
                around
                    .labelled
                    .entry(entry)
                    .or_default()
                    .push(around.pods.len());
            }
            around.pods.push(pod);
        }
        let mut by_owner = HashMap::<_, Vec<Job>>::new();
        for job in jobs.items {
            let owner = job
                .metadata
                .labels
                .get(JOB_LABEL)
                .map_or("", String::as_str);
            let owner = Key::new(Kind::ScaledJob, &*job.metadata.namespace, owner);
            by_owner.entry(owner).or_default().push(job);
        }
        around.jobs = jobs.unread.is_empty().then_some(by_owner);
        for event in of_keda.into_iter().chain(of_workloads) {
            let about = [&event.kind, &event.namespace, &event.about].map(String::from);
            around.events.entry(about).or_default().push(event);
        }
        around
    }

    fn complete(&self, state: &mut State, operator: Option<Key>) {
        let key = &state.key;
        state.events = self.events_on(
            key.kind.name(),
            &key.namespace,
            &key.name,
            &state.scaled.metadata.uid,
        );
        state.operator = operator.and_then(|key| self.workload(key));
        state.target = state.target_key().and_then(|key| self.workload(key));
        state.jobs = state.is_job().then(|| self.jobs_of(key)).flatten();
        state.producers.retain_mut(|producer| {
            let stored = self.objects.get(&producer.key);
            stored
                .inspect(|stored| producer.conditions = stored.conditions())
                .is_some()
        });
    }

    /// A custom kind is taken to have its count and selector where a Deployment does.
    fn workload(&self, key: Key) -> Option<Workload> {
        let stored = self
            .objects
            .get(&key)
            .filter(|stored| stored.replicas().is_some())?;
        let pods = stored.selector().and_then(|selector| {
            let (label, value) = selector.match_labels.as_ref()?.first_key_value()?;
            let candidates = self.pods_with(&key.namespace, label, value);
            let selector = Selector::try_from(selector.clone()).ok()?;
            let is_own = |pod: &&Pod| selector.matches(&pod.metadata.labels);
            Some(candidates.into_iter().filter(is_own).cloned().collect())
        });
        Some(Workload {
            pods: pods.unwrap_or_default(),
            events: self.events_on(
                key.kind.name(),
                &key.namespace,
                &key.name,
                &stored.metadata.uid,
            ),
            ..Workload::new(key, stored, stored)
        })
    }

    fn jobs_of(&self, key: &Key) -> Option<Jobs> {
        let all = self.jobs.as_ref()?.get(key).cloned().unwrap_or_default();
        let events = all.iter().flat_map(|Job { metadata, .. }| {
            self.events_on("Job", &key.namespace, &metadata.name, &metadata.uid)
        });
        let pods = self.pods_with(&key.namespace, JOB_LABEL, &key.name);
        Some(Jobs {
            events: events.collect(),
            pods: pods.into_iter().cloned().collect(),
            all,
        })
    }

    fn pods_with(&self, namespace: &str, label: &str, value: &str) -> Vec<&Pod> {
        let positions = self
            .labelled
            .get(&[namespace, label, value].map(String::from));
        positions
            .into_iter()
            .flatten()
            .map(|&at| &self.pods[at])
            .collect()
    }

    fn events_on(
        &self,
        kind: &str,
        namespace: &str,
        name: &str,
        uid: &Option<String>,
    ) -> Vec<Event> {
        let events = self.events.get(&[kind, namespace, name].map(String::from));
        let own = events
            .into_iter()
            .flatten()
            .filter(|event| event.is_of(uid.as_deref()));
        own.cloned().collect()
    }
}

/// Lists each kind in the namespaces where one of it is wanted.
async fn objects(inspector: &Inspector, wanted: &HashSet<Key>) -> HashMap<Key, StoredWorkload> {
    let mut kinds = BTreeMap::<_, BTreeSet<_>>::new();
    for key in wanted {
        kinds.entry(&key.kind).or_default().insert(&*key.namespace);
    }
    let mut objects = HashMap::new();
    for (kind, namespaces) in kinds {
        let what = format!("the {kind} objects");
        let Some(resource) = inspector
            .note(&what, inspector.resource(kind).await)
            .found()
        else {
            continue;
        };
        let path = |namespace: &str| collection_of(&resource, namespace);
        let listed = inspector
            .list_in::<StoredWorkload>(&what, &namespaces, path, ListParams::default())
            .await;
        let keyed = listed
            .items
            .into_iter()
            .map(|stored| (stored.metadata.key(kind), stored));
        objects.extend(keyed.filter(|(key, _)| wanted.contains(key)));
    }
    objects
}
