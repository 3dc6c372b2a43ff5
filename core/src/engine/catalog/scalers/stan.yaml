summary: The lag of a NATS Streaming queue group.
deprecated: "2.17"
removed: "2.19"
instead: move to NATS JetStream, and use the `nats-jetstream` scaler
parser: plain
include:
  - { fragment: client-cert, when: "useHttps && tls == 'enable'", since: "2.14" }
parameters:
  natsServerMonitoringEndpoint: { from: [auth, metadata], required: true, address: true }
  queueGroup: { required: true }
  durableName: { required: true }
  subject: { required: true }
  lagThreshold: { target: true, type: int, default: 10, parser: keyed }
  activationLagThreshold: { type: int, parser: keyed, since: "2.8" }
  useHttps: { type: bool, parser: keyed, since: "2.9" }
  tls: { from: [auth], values: [enable, disable], parser: keyed-trimmed, when: useHttps, since: "2.14" }
metrics:
  - { is: backlog, inHand: true }
