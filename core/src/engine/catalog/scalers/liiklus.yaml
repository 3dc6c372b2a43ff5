summary: The lag of a Liiklus consumer group.
deprecated: "2.21"
instead: move to the `kafka` scaler before KEDA 2.24, which is to remove it
before: { "2.17": { parser: plain } }
parameters:
  address: { required: true, address: true }
  topic: { required: true }
  group: { required: true }
  groupVersion: { type: uint32, before: { "2.17": { parser: keyed } } }
  lagThreshold: { target: true, type: int, default: 10, before: { "2.17": { parser: keyed } } }
  activationLagThreshold: { type: int, since: "2.8", before: { "2.17": { parser: keyed } } }
metrics:
  - { is: backlog, inHand: true }
conditions:
  address-line-break:
    until: "2.16"
    when: newline(address)
    at: address
    invalid: "`address` holds a line break, which this scaler does not trim"
    help: write it on one line; a YAML block that starts with `|` ends with a line break
