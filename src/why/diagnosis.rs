//! From the state to the answer.

use serde::Serialize;

use super::{
    cause::{Cause, ScalingState},
    count,
    readings::{TriggerValue, readings},
    state::{NotScaled, State},
    steps,
    wording::{kubectl, replicas},
};
use crate::engine::model::Key;
use crate::sorted::distinct;

/// This is also the JSON output.
#[derive(Serialize)]
pub struct Diagnosis {
    pub state: ScalingState,
    /// The answer in one line.
    pub summary: String,
    /// What holds it back, root cause first.
    pub causes: Vec<Cause>,
    /// What is worth knowing, and does not hold it back.
    pub notes: Vec<Cause>,
    pub unchecked: Vec<String>,
    #[serde(flatten, serialize_with = "identity")]
    pub object: Key,
    #[serde(skip)]
    pub target: Option<Key>,
    pub replicas: Option<Replicas>,
    pub triggers: Vec<TriggerValue>,
}

fn identity<S: serde::Serializer>(key: &Key, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([
        ("kind", key.kind.name()),
        ("namespace", &key.namespace),
        ("name", &key.name),
    ])
}

/// For a ScaledJob, these count Jobs.
#[derive(Serialize)]
pub struct Replicas {
    pub current: Option<i32>,
    pub ready: Option<i32>,
    /// The most that any trigger asks for.
    pub wanted: Option<i32>,
    pub min: i32,
    pub max: i32,
    /// Why `current` is what it is.
    pub reason: Option<String>,
}

pub fn diagnose(state: &State) -> Diagnosis {
    let triggers = readings(state);
    let all = steps::follow(state, &triggers);
    let reason = count::reason(state, &triggers, &all);
    let (notes, mut causes): (Vec<_>, Vec<_>) = all
        .into_iter()
        .partition(|cause| cause.hold == ScalingState::Healthy);
    // A limit is often reached because of a fault, and never the other way round.
    causes.sort_by_key(|cause| cause.hold == ScalingState::Limited);

    let unchecked = (state.findings.iter())
        .filter(|finding| steps::is_unchecked(finding))
        .map(|finding| finding.message.clone());
    let unchecked = distinct(unchecked.chain(state.unchecked.clone()));
    let target = state.spec().scale_target_ref.as_ref();
    Diagnosis {
        state: causes
            .first()
            .map_or(ScalingState::Healthy, |root| root.hold),
        summary: match causes.first() {
            Some(root) => root.message.clone(),
            None => all_is_well(state, &notes, unchecked.is_empty()),
        },
        causes,
        notes,
        unchecked,
        object: state.key.clone(),
        target: target.map(|target| target.key(&state.key.namespace)),
        replicas: Some(Replicas {
            current: state.replicas(),
            ready: state.target.as_ref().and_then(|target| target.ready),
            wanted: steps::wanted(&triggers),
            min: state.idle_replicas(),
            max: state.max_replicas(),
            reason,
        }),
        triggers,
    }
}

fn all_is_well(state: &State, notes: &[Cause], saw_everything: bool) -> String {
    let nothing = match saw_everything {
        true => "nothing holds it back",
        false => "nothing that could be checked holds it back",
    };
    let settled = notes
        .iter()
        .find(|note| steps::SETTLED.contains(&&*note.rule));
    let is_idle = state.conditions().when_false("Active").is_some();
    match (settled, state.replicas()) {
        (Some(note), _) => format!("{nothing}; {}", note.message),
        _ if is_idle && state.is_job() => format!("{nothing}; no trigger is active"),
        (_, Some(count)) if is_idle => {
            format!(
                "{nothing}; no trigger is active, and it has {}",
                replicas(count)
            )
        }
        _ => nothing.into(),
    }
}

impl From<NotScaled> for Diagnosis {
    fn from(
        NotScaled {
            workload,
            near,
            hpa,
        }: NotScaled,
    ) -> Self {
        let help = match (near, hpa) {
            (Some((scaled, target)), _) => {
                format!(
                    "{scaled} targets {target}; if it means this one, correct its `scaleTargetRef`"
                )
            }
            (_, Some(hpa)) => format!(
                "{hpa} scales it without KEDA: see {}",
                kubectl("describe", &hpa, "")
            ),
            _ => {
                "create a ScaledObject in this namespace, with the workload as its `scaleTargetRef`"
                    .into()
            }
        };
        let message = format!("no ScaledObject targets {workload}, so KEDA does not scale it");
        Self {
            state: ScalingState::Broken,
            summary: message.clone(),
            causes: vec![ScalingState::Broken.by("no-scaled-object", message, help)],
            notes: Vec::new(),
            unchecked: Vec::new(),
            object: workload,
            target: None,
            replicas: None,
            triggers: Vec::new(),
        }
    }
}
