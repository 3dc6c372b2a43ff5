summary: A number of replicas between two times of a schedule.
before: { "2.16": { parser: plain } }
parameters:
  timezone: { required: true }
  start: { type: cron, required: true }
  end: { type: cron, required: true }
  desiredReplicas: { type: int, required: true }
metrics:
  - { is: count, defaultTarget: 1 }
conditions:
  empty-window:
    when: start && end && start == end
    at: end
    conflict: "`start` and `end` are the same schedule"
    help: set `end` to the time at which the workload should scale back
  zero-replicas:
    since: "2.16"
    when: desiredReplicas && desiredReplicas == 0
    at: desiredReplicas
    invalid: "`desiredReplicas` is 0, and a `cron` trigger can only raise the number of replicas"
    help: "schedule the hours in which the workload should run, and set `minReplicaCount: 0` for the rest"
  timezone:
    when: timezone && !is(timezone, timezone)
    at: timezone
    unusable: "`timezone` is not in the IANA time zone database, so every poll fails"
    help: write a name such as `Europe/Paris` or `Etc/UTC`
  zero-outside-window:
    since: "2.18"
    when: formula
    changed: from KEDA 2.18 on, a `cron` trigger gives the formula 0 outside its window, where it gave 1
    help: see that the formula still works with 0, above all if it multiplies or divides by this trigger
