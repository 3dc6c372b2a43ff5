summary: The lag of a Liiklus consumer group.
before: { "2.17": { parser: plain } }
parameters:
  address: { required: true, address: true }
  topic: { required: true }
  group: { required: true }
  groupVersion: { type: uint32, before: { "2.17": { parser: keyed } } }
  lagThreshold: { type: int, default: 10, before: { "2.17": { parser: keyed } } }
  activationLagThreshold: { type: int, since: "2.8", before: { "2.17": { parser: keyed } } }
