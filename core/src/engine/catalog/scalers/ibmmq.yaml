summary: The depth of IBM MQ queues.
before: { "2.16": { parser: keyed } }
include:
  - { fragment: client-cert, when: "!before(2.16)", since: "2.15" }
parameters:
  host: { type: request-uri, required: true, http: true }
  queueName: { aliases: [queueNames], list: ",", required: true, before: { "2.16": { aliases: [], list: null } } }
  queueManager: { required: true, until: "2.15" }
  queueDepth: { target: true, type: int, default: 20, before: { "2.16": { parser: plain } } }
  activationQueueDepth: { type: int, since: "2.8", before: { "2.16": { parser: plain } } }
  operation: { values: [max, avg, sum], default: max, since: "2.16" }
  username:
    from: [auth, env, metadata]
    required: true
    before: { "2.16": { from: [auth, env], parser: deferred } }
  password:
    from: [auth, env, metadata]
    required: true
    credential: true
    before: { "2.16": { from: [auth, env], parser: deferred } }
  unsafeSsl: { type: bool, since: "2.15" }
  tls: { type: bool }
metrics:
  - { is: backlog }
conditions:
  tls-and-unsafe-ssl:
    since: "2.16"
    until: "2.17"
    when: tls == true && unsafeSsl == true
    at: tls
    conflict: "`tls` and `unsafeSsl` are both on, and they mean the same"
    help: remove `tls`
retired:
  metadata.tls:
    deprecated: "2.16"
    removed: "2.18"
    refusedUntil: "2.19"
    instead: use `unsafeSsl`, which likewise skips the check of the server's certificate
    rewrite: { to: unsafeSsl }
