# How `kafka` and `apache-kafka` count a consumer group's lag over partitions.
parameters:
  lagThreshold: { type: int, default: 10, min: 1 }
  activationLagThreshold: { type: int, default: 0, min: 0, since: "2.8" }
  allowIdleConsumers: { type: bool, since: "2.3" }
  scaleToZeroOnInvalidOffset: { type: bool, since: "2.7" }
  excludePersistentLag: { type: bool, since: "2.9" }
  limitToPartitionsWithLag: { type: bool, since: "2.13" }
  ensureEvenDistributionOfPartitions: { type: bool, since: "2.18" }
conditions:
  idle-consumers-with-limit:
    since: "2.13"
    when: allowIdleConsumers == true && limitToPartitionsWithLag == true
    at: limitToPartitionsWithLag
    conflict: "`limitToPartitionsWithLag` caps the replicas, and `allowIdleConsumers` lifts the cap"
    help: keep one of the two
  limit-needs-topic:
    since: "2.13"
    when: limitToPartitionsWithLag == true
    require: [topic]
    because: "`limitToPartitionsWithLag` is on"
  partitions-without-topic:
    when: partitionLimitation && !topic
    at: partitionLimitation
    advice: KEDA ignores `partitionLimitation` without a `topic`, and counts every partition
    help: set `topic`, or remove `partitionLimitation`
  accurate-in-flight:
    when: strategy == 'accurate'
    advice: this metric counts messages that a Job is working on, and the `accurate` strategy does not deduct running Jobs, so each poll starts another
    help: use the `default` strategy, unless offsets are committed before the work is done
