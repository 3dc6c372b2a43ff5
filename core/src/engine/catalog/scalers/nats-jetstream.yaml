summary: The lag of a NATS JetStream consumer.
since: "2.8"
before: { "2.17": { parser: plain } }
parameters:
  natsServerMonitoringEndpoint: { from: [auth, metadata], required: true, address: true }
  account: { from: [auth, metadata], before: { "2.17": { required: true } } }
  accountID: { from: [auth, metadata], since: "2.17" }
  stream: { required: true }
  consumer: { required: true }
  lagThreshold: { target: true, type: int, default: 10, before: { "2.17": { parser: keyed } } }
  activationLagThreshold: { type: int, before: { "2.17": { parser: keyed } } }
  useHttps: { type: bool, since: "2.9", before: { "2.17": { parser: keyed } } }
metrics:
  - { is: backlog, inHand: true }
conditions:
  no-account:
    since: "2.17"
    when: "!account && !accountID"
    at: [account, accountID]
    missing: the trigger names no NATS account
    help: set `account` (`$G` on a server with no accounts), or `accountID`
  endpoint-with-scheme:
    when: like(natsServerMonitoringEndpoint, '*://*')
    at: natsServerMonitoringEndpoint
    unusable: KEDA puts its own scheme before `natsServerMonitoringEndpoint`, so every poll will fail
    help: write only the host and port, as `nats.namespace:8222`, and choose the scheme with `useHttps`
