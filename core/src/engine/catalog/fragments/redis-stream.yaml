parameters:
  stream: { required: true }
  consumerGroup: {}
  pendingEntriesCount: { type: int, default: 5, before: { "2.16": { when: consumerGroup && !lagCount } } }
  streamLength: { type: int, default: 5, since: "2.11", before: { "2.16": { when: "!consumerGroup" } } }
  lagCount: { type: int, since: "2.11", before: { "2.16": { when: consumerGroup } } }
  activationLagCount: { type: int, since: "2.11", before: { "2.16": { when: consumerGroup && lagCount } } }
metrics:
  - { when: consumerGroup && lagCount != 0, is: backlog, inHand: false, target: lagCount }
  - { when: consumerGroup, is: backlog, inHand: true, target: pendingEntriesCount }
  - { is: backlog, target: streamLength }
conditions:
  lag-needs-activation:
    since: "2.11"
    until: "2.16"
    when: consumerGroup && lagCount && (before(2.16) || lagCount != 0)
    require: [activationLagCount]
    because: "`lagCount` is set"
  activation-lag-zero:
    since: "2.16"
    until: "2.16"
    when: consumerGroup && lagCount != 0 && activationLagCount && activationLagCount == 0
    at: activationLagCount
    invalid: KEDA 2.16 takes an `activationLagCount` of 0 for a missing one, and `lagCount` requires it
    help: set it to 1 or more, or upgrade to KEDA 2.17
  lag-without-group:
    since: "2.11"
    when: lagCount && !consumerGroup
    at: lagCount
    advice: KEDA ignores `lagCount` without a `consumerGroup`, and scales on the stream's length
    help: set `consumerGroup`, or use `streamLength`
  no-positive-target:
    when: >-
      !formula && ((!consumerGroup && streamLength && streamLength <= 0)
      || (consumerGroup && !lagCount && pendingEntriesCount && pendingEntriesCount <= 0))
    at: [streamLength, pendingEntriesCount]
    unusable: the trigger's target is not above zero, so the API server refuses the HPA
    help: set the number of entries that one replica should handle
