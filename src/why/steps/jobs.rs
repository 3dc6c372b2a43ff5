//! Whether a ScaledJob gets its Jobs, and they their pods.

use super::{pause, pods};
use crate::{
    engine::{
        failure::is_aftermath,
        model::{Key, Kind},
    },
    why::{
        cause::{Cause, ScalingState},
        state::{Jobs, State},
        wording::excerpt,
    },
};

pub fn causes(state: &State, jobs: &Jobs) -> Vec<Cause> {
    let mut causes = Vec::from_iter(without_pods(state, jobs));
    causes.extend(pods::causes(state, &jobs.pods));
    causes.extend(at_maximum(state, jobs));
    causes
}

fn wants_jobs(state: &State) -> bool {
    !pause::is_stopped(state) && state.conditions().when_false("Active").is_none()
}

/// KEDA stays `Ready`, and reports "Created 3 jobs" even when it could create none.
pub fn not_created(state: &State) -> Option<Cause> {
    let event = state.event("KEDAJobCreateFailed");
    let event = event.filter(|event| wants_jobs(state) && !is_aftermath(&event.message))?;
    let jobs = state.jobs.iter().flat_map(|jobs| &jobs.all);
    let mut times = jobs.filter_map(|job| job.metadata.creation_timestamp.as_ref());
    if times.any(|created| created.0 > event.last_seen) {
        return None;
    }
    let (reason, help) = if event.message.contains(" quota") {
        ("the namespace is over its quota".into(), pods::RAISE_QUOTA)
    } else {
        let error = event
            .message
            .split_once(": ")
            .map_or(&*event.message, |(_, error)| error);
        (
            excerpt(error),
            "correct `jobTargetRef`, or the policy that refuses the Job",
        )
    };
    let message = format!("KEDA cannot create its Jobs: {reason}");
    Some(
        ScalingState::Broken
            .by("job-not-created", message, help)
            .seen([state.cite(event)]),
    )
}

fn without_pods(state: &State, jobs: &Jobs) -> Option<Cause> {
    let podless = jobs
        .unfinished()
        .filter(|job| job.status.as_ref().is_none_or(|status| status.active == 0));
    let names = Vec::from_iter(podless.map(|job| &job.metadata.name));
    let event = (jobs.events.iter())
        .find(|event| event.reason == "FailedCreate" && names.contains(&&event.about))?;
    let job = Key::new(
        Kind::in_group("batch", "Job"),
        &*state.key.namespace,
        &event.about,
    );
    Some(pods::not_created(&job, &event.message).seen([state.cite(event)]))
}

fn at_maximum(state: &State, jobs: &Jobs) -> Option<Cause> {
    let (running, most) = (jobs.unfinished().count(), state.max_replicas());
    (wants_jobs(state) && running >= most.try_into().unwrap_or(0)).then(|| {
        let message = match state.spec().strategy() {
            "custom" => format!("it has {running} unfinished Jobs; with the `custom` strategy, the maximum of {most} limits only what each poll asks for"),
            _ => format!("it is at its maximum of {most} unfinished Jobs, so KEDA starts no more"),
        };
        ScalingState::Limited.by(
            "at-maximum",
            message,
            "raise `maxReplicaCount`; if Jobs hang, end them with `activeDeadlineSeconds`",
        )
    })
}
