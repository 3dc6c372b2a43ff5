summary: The result of a Cassandra query.
since: "2.5"
before: { "2.16": { parser: keyed } }
parameters:
  clusterIPAddress: { required: true, address: true }
  port: { type: int }
  keyspace: { required: true }
  query: { required: true }
  targetQueryValue: { target: true, type: int, required: true, before: { "2.16": { when: "!formula" } } }
  activationTargetQueryValue: { type: int, since: "2.8" }
  protocolVersion: { type: int, default: 4 }
  # Any other value makes the driver panic.
  consistency:
    values: [any, one, two, three, quorum, all, local_quorum, each_quorum, local_one]
    ignoreCase: true
    default: one
  username: { required: true }
  password: { from: [auth], required: true, credential: true }
  tls: { from: [auth], values: [enable, disable], default: disable, since: "2.15", before: { "2.16": { parser: keyed-trimmed } } }
  cert: { from: [auth], since: "2.15", before: { "2.16": { parser: plain } } }
  key: { from: [auth], credential: true, since: "2.15", before: { "2.16": { parser: plain } } }
  ca: { from: [auth], since: "2.15" }
let:
  portInAddress: >-
    matches(clusterIPAddress, '^[^:]*:[+-]?\d+$')
    || (before(2.16) && matches(clusterIPAddress, '(^|:)[+-]?\d+$'))
conditions:
  no-port:
    when: clusterIPAddress && !portInAddress && (port == 0 || (before(2.16) && port < 0))
    at: port
    missing: the trigger gives no port for Cassandra
    help: 'set `port`, such as "9042", or write `clusterIPAddress` as `HOST:PORT`'
  client-certificate:
    since: "2.15"
    when: tls == 'enable'
    require: [cert, key]
    because: "`tls` is `enable`"
