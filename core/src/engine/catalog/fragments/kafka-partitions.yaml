# How `kafka` and `apache-kafka` count a consumer group's lag over partitions.
parameters:
  lagThreshold: { type: int, default: 10, min: 1 }
  activationLagThreshold: { type: int, default: 0, min: 0, since: "2.8" }
  allowIdleConsumers: { type: bool, since: "2.3" }
  scaleToZeroOnInvalidOffset: { type: bool, since: "2.7" }
  excludePersistentLag: { type: bool, since: "2.9" }
  limitToPartitionsWithLag: { type: bool, since: "2.13" }
  ensureEvenDistributionOfPartitions: { type: bool, since: "2.18" }
metrics:
  - { is: backlog, inHand: true, target: lagThreshold }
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
  login-without-sasl:
    when: username && password && !sasl
    at: sasl
    advice: the authentication supplies a username and a password, and without `sasl` KEDA never sends them
    help: "set `sasl` to the broker's mechanism: `plaintext`, `scram_sha256` or `scram_sha512`"
