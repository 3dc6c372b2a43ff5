summary: The lag of a Kafka consumer group, read with the kafka-go client.
since: "2.12"
before: { "2.15": { parser: keyed } }
include:
  - kafka-partitions
  - { fragment: client-cert, when: tlsOn }
  - { fragment: aws, when: "sasl == 'aws_msk_iam'" }
parameters:
  bootstrapServers:
    from: [metadata, env]
    list: ","
    required: true
    address: true
    before: { "2.15": { from: [env, metadata], parser: deferred } }
  consumerGroup: { from: [metadata, env], required: true, before: { "2.15": { from: [env, metadata], parser: deferred } } }
  topic: { from: [metadata, env], list: ",", before: { "2.15": { from: [env, metadata], parser: deferred } } }
  partitionLimitation: { type: int-range, list: ",", before: { "2.15": { parser: trimmed, when: topic } } }
  offsetResetPolicy: { values: [latest, earliest], default: latest, before: { "2.15": { parser: plain } } }
  tls: { from: [metadata, auth], values: [enable, disable], default: disable, before: { "2.15": { from: [metadata] } } }
  authTls: { from: [auth.tls], values: [enable, disable], parser: keyed-trimmed, until: "2.14" }
  # KEDA's tag also lists `gssapi`, which its client then refuses.
  sasl:
    from: [metadata, auth]
    values: [none, plaintext, scram_sha256, scram_sha512, aws_msk_iam]
    default: none
    before: { "2.15": { parser: trimmed, default: null, values: [plaintext, scram_sha256, scram_sha512, aws_msk_iam] } }
  username: { from: [auth] }
  password: { from: [auth], credential: true }
  awsRegion: { before: { "2.15": { parser: plain } } }
  awsEndpoint: { until: "2.16" }
let:
  tlsOn: tls == 'enable' || authTls == 'enable'
  scram: sasl in ['scram_sha256', 'scram_sha512']
conditions:
  tls-twice:
    when: (tls == 'enable' && authTls) || (!before(2.15) && metadata.tls && auth.tls)
    at: tls
    conflict: "`tls` is set both in the metadata and in the authentication"
    help: keep one of the two
  sasl-twice:
    when: metadata.sasl && auth.sasl
    at: sasl
    conflict: "`sasl` is set both in the metadata and in the authentication"
    help: keep one of the two
  sasl-login:
    when: sasl == 'plaintext' || (scram && before(2.15))
    require: [username, password]
    because: this `sasl` mechanism logs in with a username and password
  scram-without-login:
    since: "2.15"
    when: scram && !(username && password)
    at: sasl
    advice: SCRAM needs a username and a password, and without both the broker will refuse KEDA
    help: supply `username` and `password` through the authentication
  iam-region: { when: "sasl == 'aws_msk_iam'", require: [awsRegion], because: "`sasl` is `aws_msk_iam`" }
  iam-needs-tls:
    when: sasl == 'aws_msk_iam' && !tlsOn
    at: tls
    missing: Amazon MSK accepts IAM logins only over TLS, and `tls` is not enabled
    help: "set `tls: enable`"
  bootstrap-servers-with-scheme:
    when: like(bootstrapServers, '*://*')
    at: bootstrapServers
    unusable: "`bootstrapServers` has a scheme, and KEDA expects only a host and a port"
    help: write it as `kafka.namespace:9092`
