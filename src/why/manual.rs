//! What `explain` says of the causes that are no rule.

const CAUSES: &[(&str, &str)] = &[
    (
        "no-scaled-object",
        "No ScaledObject targets the workload, so KEDA does not scale it.",
    ),
    (
        "being-deleted",
        "The object is being deleted, and is waiting for KEDA to remove its finalizer.",
    ),
    (
        "paused",
        "An annotation of KEDA's pauses all scaling. KEDA polls nothing and keeps no HPA.",
    ),
    (
        "paused-scale-in",
        "An annotation of KEDA's keeps the count from falling.",
    ),
    (
        "paused-scale-out",
        "An annotation of KEDA's keeps the count from rising.",
    ),
    (
        "activation-forced",
        "An annotation of KEDA's keeps the workload active, whatever its triggers say.",
    ),
    (
        "operator-down",
        "KEDA's operator has no ready pod, so every status is as old as the outage.",
    ),
    (
        "operator-not-answering",
        "A request for a trigger's value got no answer: the operator hangs, or the trigger's server is slow.",
    ),
    (
        "not-reconciled",
        "KEDA has not written a status to the object. The operator is down, or does not watch it.",
    ),
    (
        "copy-refused",
        "The API server, or an admission webhook, refuses the copy that `probe` makes of a trigger or its authentication.",
    ),
    (
        "secret-not-made",
        "The object that is to create a Secret reports no failure, but the Secret does not exist.",
    ),
    (
        "fallback-active",
        "A trigger keeps failing, so the replica count comes from `fallback`.",
    ),
    (
        "trigger-recovered",
        "An Event shows a failure that has ended. This is a note.",
    ),
    (
        "zero-may-be-empty",
        "A trigger reports 0, which is also what it reports for a query that finds nothing. This is a note.",
    ),
    (
        "job-not-created",
        "The API server rejects a ScaledJob's Job. KEDA still reports `Ready`.",
    ),
    (
        "over-quota",
        "Pods cannot be created, because the namespace is over its ResourceQuota.",
    ),
    (
        "pods-refused",
        "The API server refuses the workload's pods, for a reason other than a quota.",
    ),
    ("pods-pending", "Pods cannot be scheduled on any node."),
    (
        "pods-not-starting",
        "Pods are scheduled, but a container cannot start, as when its image cannot be pulled.",
    ),
    (
        "pods-crashing",
        "A container of the pods crashes again and again.",
    ),
    (
        "pods-not-ready",
        "Pods have been Pending or not ready for five minutes, and their status gives no reason.",
    ),
    (
        "no-ready-pod",
        "The workload has pods, and none is ready yet.",
    ),
    (
        "rollout-stuck",
        "The rollout has exceeded its progress deadline, so new replicas may not start.",
    ),
    (
        "below-activation",
        "A trigger is above zero, but not above its activation threshold, so the workload sleeps.",
    ),
    (
        "may-be-below-activation",
        "A ScaledJob is not active, and has an activation threshold that may hide work. This is a note.",
    ),
    (
        "waiting-for-poll",
        "A trigger has work, which KEDA will see at its next poll, after `pollingInterval`.",
    ),
    (
        "cooling-down",
        "No trigger is active, and `cooldownPeriod` has not ended.",
    ),
    (
        "held-at-zero",
        "A trigger is active, and something sets the replica count back to zero.",
    ),
    (
        "scale-refused",
        "KEDA's own change of the replica count, to or from zero, fails.",
    ),
    (
        "hpa-missing",
        "The HPA that KEDA makes does not exist, so the workload gets no further than one replica.",
    ),
    (
        "at-maximum",
        "The number of replicas, or of unfinished Jobs, has reached `maxReplicaCount`.",
    ),
    (
        "at-minimum",
        "The triggers ask for fewer replicas than `minReplicaCount`. This is a note.",
    ),
    (
        "stabilization-window",
        "The HPA goes by the counts asked for during its stabilization window, and not by the present one.",
    ),
    (
        "scaling-policy",
        "A policy in the HPA's `behavior` limits the size of each step.",
    ),
    (
        "scaling-disabled",
        "The HPA's `behavior` forbids scaling in this direction.",
    ),
    (
        "within-tolerance",
        "A trigger is so close to its target that the HPA does not act. This is a note.",
    ),
];

pub fn ids() -> impl Iterator<Item = &'static str> {
    CAUSES.iter().map(|(id, _)| *id)
}

#[cfg(test)]
pub fn table() -> String {
    let rows = CAUSES
        .iter()
        .map(|(id, meaning)| format!("| `{id}` | {meaning} |\n"));
    "| Cause | Meaning |\n|---|---|\n".to_owned() + &String::from_iter(rows)
}

pub fn explanation(id: &str) -> Option<String> {
    let (_, meaning) = CAUSES.iter().find(|(own, _)| *own == id)?;
    Some(format!(
        "{id} (a cause in `scaleguard why`)\n\n{meaning}\n\n`scaleguard why NAME` gives the evidence and the fix for an object.\n"
    ))
}
