//! The target, Jobs, and their pods.

use super::*;
use crate::why::stored::{Job, Pod};

const OVER_QUOTA: &str = r#"pods "worker-1" is forbidden: exceeded quota: compute"#;

fn pod(age: i64, status: Value) -> Pod {
    let metadata = json!({"name": "worker-1", "creationTimestamp": ago(age).to_string()});
    parse(json!({"metadata": metadata, "status": status}))
}

fn waiting(reason: &str) -> Pod {
    let container = json!({
        "name": "app",
        "state": {"waiting": {"reason": reason}},
        "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137}},
    });
    pod(10, json!({"containerStatuses": [container]}))
}

fn unschedulable() -> Pod {
    let line = "PodScheduled=False Unschedulable 0/3 nodes are available: 3 Insufficient cpu.";
    pod(
        10,
        json!({"phase": "Pending", "conditions": conditions(&[line])}),
    )
}

fn target(mut state: State, change: impl FnOnce(&mut Workload)) -> State {
    change(state.target.as_mut().unwrap());
    state
}

#[test]
fn stuck_pods_are_told_from_starting_ones() {
    let with = |pod| {
        target(healthy(), |target| {
            target.pods = vec![pod, waiting("ContainerCreating")]
        })
    };
    with(unschedulable())
        .gives(&["pods-pending"], &[])
        .says("(1 of 2)")
        .says("Insufficient cpu");
    with(waiting("ImagePullBackOff")).gives(&["pods-not-starting"], &[]);
    with(waiting("CrashLoopBackOff"))
        .gives(&["pods-crashing"], &[])
        .says("OOMKilled");
    with(pod(600, json!({"phase": "Pending"}))).gives(&["pods-not-ready"], &[]);
    with(pod(60, json!({"phase": "Pending"}))).gives(&[], &[]);

    let unready = |since: i64| {
        let condition = json!({"type": "Ready", "status": "False", "lastTransitionTime": ago(since).to_string()});
        pod(9000, json!({"phase": "Running", "conditions": [condition]}))
    };
    with(unready(600)).gives(&["pods-not-ready"], &[]);
    with(unready(20)).gives(&[], &[]);
    let mut leaving = unschedulable();
    leaving.metadata.deletion_timestamp = leaving.metadata.creation_timestamp.clone();
    with(leaving).gives(&[], &[]);
}

#[test]
fn pending_pods_come_before_the_maximum_that_they_lead_to() {
    let capped = healthy().running(10, "9", &["ScalingLimited=True TooManyReplicas"], json!({}));
    target(capped, |target| target.pods.push(unschedulable()))
        .gives(&["pods-pending", "at-maximum"], &[]);
}

#[test]
fn a_workload_says_why_it_has_no_pods() {
    let with = |line: &str| {
        target(healthy(), |target| {
            target.conditions = parse(conditions(&[line]))
        })
    };
    with(&format!("ReplicaFailure=True FailedCreate {OVER_QUOTA}")).gives(&["over-quota"], &[]);
    with("ReplicaFailure=True FailedCreate violates PodSecurity").gives(&["pods-refused"], &[]);
    with("Progressing=False ProgressDeadlineExceeded").gives(&["rollout-stuck"], &[]);
    with("Progressing=True ReplicaSetUpdated").gives(&[], &[]);

    let of_event = |existing| {
        target(healthy().running(3, "5", &[], json!({})), |target| {
            target.events.push(event("FailedCreate", 60, OVER_QUOTA));
            target.existing = Some(existing);
        })
    };
    of_event(0).gives(&["over-quota"], &[]);
    of_event(3).gives(&[], &[]);
}

fn job(age: i64, status: Value) -> Job {
    let metadata = json!({"name": "worker", "creationTimestamp": ago(age).to_string()});
    parse(json!({"metadata": metadata, "status": status}))
}

fn with_jobs(patch: Value, all: impl Into<Vec<Job>>) -> State {
    let jobs = Jobs {
        all: all.into(),
        ..Jobs::default()
    };
    State {
        jobs: Some(jobs),
        ..scaled_job(patch)
    }
}

#[test]
fn a_refused_job_counts_until_one_is_created() {
    let refused = |age, error: &str| {
        let message = format!("Failed to create job worker-: {error}");
        with_jobs(json!({}), [job(age, json!({"active": 1}))]).with_events([event(
            "KEDAJobCreateFailed",
            30,
            &message,
        )])
    };
    let invalid = "spec.template.spec.restartPolicy: Required value";
    refused(60, invalid)
        .gives(&["job-not-created"], &[])
        .says("Jobs: spec.template.spec.restartPolicy");
    refused(10, invalid).gives(&[], &[]);
    refused(60, "context canceled").gives(&[], &[]);
}

#[test]
fn only_unfinished_jobs_count_toward_the_maximum() {
    let (running, done) = (
        json!({"active": 1}),
        json!({"conditions": conditions(&["Complete=True"])}),
    );
    let of_two = |other: &Value| {
        let jobs = [job(9, running.clone()), job(9, other.clone())];
        with_jobs(json!({"spec": {"maxReplicaCount": 2}}), jobs)
    };
    of_two(&running).gives(&["at-maximum"], &[]);
    of_two(&done)
        .gives(&[], &[])
        .says("runs from 0 to 2 Jobs; now 1");
}

#[test]
fn a_job_without_a_pod_is_explained_by_its_event() {
    let with = |active: i32| {
        let mut state = with_jobs(json!({}), [job(60, json!({"active": active}))]);
        state
            .jobs
            .as_mut()
            .unwrap()
            .events
            .push(event("FailedCreate", 5, OVER_QUOTA));
        state
    };
    with(0).gives(&["over-quota"], &[]);
    with(1).gives(&[], &[]);
}
