//! Whether pods are created, scheduled and started.

use jiff::SignedDuration;
use k8s_openapi::api::core::v1::PodCondition;

use crate::{
    engine::{
        model::{Key, Kind},
        wording::quoted,
    },
    sorted::grouped,
    why::{
        cause::{Cause, ScalingState},
        state::State,
        stored::Pod,
        wording::{excerpt, kubectl, span},
    },
};

pub const RAISE_QUOTA: &str =
    "raise the namespace's ResourceQuota, or lower the requests; see `kubectl describe quota`";
/// A pod that is not ready, and gives no reason, is taken to be starting for this long.
const TIME_TO_START: SignedDuration = SignedDuration::from_mins(5);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Scheduling,
    Starting,
    Running,
    Readiness,
}

pub struct Trouble {
    stage: Stage,
    pub evidence: String,
}

pub fn not_created(owner: &Key, error: &str) -> Cause {
    if error.contains("exceeded quota") {
        let message = format!("{owner} cannot create pods: the namespace is over its quota");
        return ScalingState::Broken.by("over-quota", message, RAISE_QUOTA);
    }
    ScalingState::Broken.by(
        "pods-refused",
        format!("{owner} cannot create pods: the API server refuses them"),
        "correct what the error names, in the pod template or in the policy that refuses it",
    )
}

/// One cause for each stage at which pods are stuck, with one of them as the example.
pub fn causes(state: &State, pods: &[Pod]) -> Vec<Cause> {
    let live: Vec<_> = pods.iter().filter(|pod| is_live(pod)).collect();
    let stuck = grouped(live.iter().filter_map(|pod| {
        let Trouble { stage, evidence } = trouble(pod).or_else(|| overdue(state, pod))?;
        Some((stage, (&pod.metadata.name, evidence)))
    }));
    let causes = stuck.into_iter().map(|(stage, mut pods)| {
        let (count, (name, evidence)) = (pods.len(), pods.swap_remove(0));
        let pod = Key::new(Kind::Pod, &*state.key.namespace, name);
        let describe = kubectl("describe", &pod, "");
        let (rule, what, help) = match stage {
            Stage::Scheduling => (
                "pods-pending",
                "cannot be scheduled, so they stay Pending",
                "add nodes, or ease the pods' requests, affinity or tolerations".into(),
            ),
            Stage::Starting => (
                "pods-not-starting",
                "cannot start",
                format!("correct the image, volume or setting that it names: {describe}"),
            ),
            Stage::Running => (
                "pods-crashing",
                "crash again and again",
                format!("read why: {}", kubectl("logs", &pod, "--previous")),
            ),
            Stage::Readiness => (
                "pods-not-ready",
                "do not become ready",
                format!("see their Events and probes: {describe}"),
            ),
        };
        let message = format!("pods {what} ({count} of {})", live.len());
        ScalingState::Broken
            .by(rule, message, help)
            .seen([evidence])
    });
    causes.collect()
}

fn is_live(pod: &Pod) -> bool {
    pod.metadata.deletion_timestamp.is_none() && !matches!(phase(pod), "Succeeded" | "Failed")
}

fn phase(pod: &Pod) -> &str {
    let status = pod.status.as_ref();
    status
        .and_then(|status| status.phase.as_deref())
        .unwrap_or("Pending")
}

fn unmet<'a>(pod: &'a Pod, name: &str) -> Option<&'a PodCondition> {
    let mut conditions = pod.status.as_ref()?.conditions.iter();
    conditions.find(|condition| condition.type_ == name && condition.status == "False")
}

/// What the scheduler or the kubelet reports.
pub fn trouble(pod: &Pod) -> Option<Trouble> {
    let report = |stage, parts: &[Option<&str>]| {
        let parts: Vec<_> = parts.iter().copied().flatten().collect();
        let evidence = format!(
            "Pod {}: {}",
            quoted(&pod.metadata.name),
            excerpt(&parts.join(": "))
        );
        Trouble { stage, evidence }
    };
    if let Some(unscheduled) = unmet(pod, "PodScheduled") {
        let parts = [
            unscheduled.reason.as_deref(),
            unscheduled.message.as_deref(),
        ];
        return Some(report(Stage::Scheduling, &parts));
    }
    let status = pod.status.as_ref()?;
    let containers = [&status.init_container_statuses, &status.container_statuses];
    containers.into_iter().flatten().find_map(|container| {
        let waiting = container.state.waiting.as_ref()?;
        match waiting.reason.as_deref()? {
            "ContainerCreating" | "PodInitializing" => None,
            reason @ "CrashLoopBackOff" => {
                let last = container.last_state.terminated.as_ref();
                let end = last.map(|last| {
                    let reason = last.reason.as_deref().unwrap_or("an error");
                    format!(
                        "{} ended with {reason}, exit code {}",
                        container.name, last.exit_code
                    )
                });
                Some(report(Stage::Running, &[Some(reason), end.as_deref()]))
            }
            reason => Some(report(
                Stage::Starting,
                &[Some(reason), waiting.message.as_deref()],
            )),
        }
    })
}

fn overdue(state: &State, pod: &Pod) -> Option<Trouble> {
    let (what, since) = match phase(pod) {
        "Pending" => ("Pending", pod.metadata.creation_timestamp.as_ref()?),
        // A Job's pod need never be ready.
        _ if state.is_job() => return None,
        _ => (
            "unready",
            unmet(pod, "Ready")?.last_transition_time.as_ref()?,
        ),
    };
    let waited = state.age(since.0);
    (waited > TIME_TO_START).then(|| Trouble {
        stage: Stage::Readiness,
        evidence: format!(
            "Pod {} has been {what} for {}",
            quoted(&pod.metadata.name),
            span(waited)
        ),
    })
}
