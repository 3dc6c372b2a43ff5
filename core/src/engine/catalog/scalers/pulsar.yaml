summary: The backlog of a Pulsar subscription.
since: "2.8"
metricTypes: []
before: { "2.18": { parser: plain } }
include:
  # `tls: enable` writes `authModes` into the metadata, where it hides any other.
  - { fragment: http-auth, when: "!certificateLogin || written(authModes)", since: "2.20" }
  - { fragment: http-auth-plain, until: "2.19" }
parameters:
  adminURL: { from: [metadata, env], required: true, http: true, before: { "2.18": { from: [env, metadata], parser: deferred } } }
  topic: { from: [metadata, env], required: true, before: { "2.18": { from: [env, metadata], parser: deferred } } }
  subscription: { from: [metadata, env], required: true, before: { "2.18": { from: [env, metadata], parser: deferred } } }
  isPartitionedTopic: { type: bool, since: "2.9", before: { "2.18": { type: string } } }
  msgBacklogThreshold:
    target: true
    since: "2.11"
    type: int
    default: 10
    before: { "2.18": { parser: keyed }, "2.16": { when: "!msgBacklog" } }
  activationMsgBacklogThreshold: { type: int, before: { "2.18": { parser: keyed } } }
  msgBacklog: { type: int, parser: keyed }
  tls: { parser: plain, before: { "2.20": { parser: typed }, "2.18": { parser: plain } } }
  oauthTokenURI: { from: [auth, metadata], address: true, since: "2.12" }
  clientID: { from: [auth, metadata], since: "2.12" }
  scopes: { from: [auth, auth.scope, metadata.scope], since: "2.20" }
  scope: { from: [auth, metadata], since: "2.12", until: "2.19" }
  endpointParams:
    since: "2.13"
    from: [auth, metadata.EndpointParams]
    type: query
    before: { "2.20": { when: "has(authModes, 'oauth')" } }
let:
  certificateLogin: tls == 'enable' && (cert || key)
metrics:
  - { is: backlog, inHand: true, target: [msgBacklog, msgBacklogThreshold] }
conditions:
  certificate-incomplete:
    when: certificateLogin && !has(authModes, 'tls')
    require: [cert, key]
    because: "`tls` is `enable`, and the authentication has half of a client certificate"
retired:
  metadata.msgBacklog:
    deprecated: "2.11"
    removed: "2.16"
    instead: use `msgBacklogThreshold`, which KEDA reads from 2.11.2
    rewrite: { to: msgBacklogThreshold }
