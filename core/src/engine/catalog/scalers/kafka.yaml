summary: The lag of a Kafka consumer group.
before: { "2.20": { parser: keyed } }
include:
  - kafka-partitions
  - { fragment: client-cert, when: tlsOn }
  - { fragment: aws, when: iam, since: "2.14" }
parameters:
  bootstrapServers:
    from: [metadata, env]
    list: ","
    required: true
    address: true
    before: { "2.20": { from: [env, metadata], parser: deferred } }
  consumerGroup: { from: [metadata, env], required: true, before: { "2.20": { from: [env, metadata], parser: deferred } } }
  topic: { from: [metadata, env], before: { "2.20": { from: [env, metadata], parser: deferred } } }
  partitionLimitation: { type: int-range, list: ",", parser: trimmed, since: "2.9", before: { "2.20": { when: topic } } }
  offsetResetPolicy: { values: [latest, earliest], default: latest, before: { "2.20": { parser: plain } } }
  version: { type: kafka-version, since: "2.4", before: { "2.20": { parser: keyed-trimmed } } }
  fullMetadata: { type: bool, default: true, since: "2.21" }
  tls: { from: [metadata, auth], values: [enable, disable], default: disable, before: { "2.20": { from: [metadata] } } }
  authTls: { from: [auth.tls], values: [enable, disable], parser: keyed-trimmed, until: "2.19" }
  unsafeSsl: { type: bool, since: "2.12", before: { "2.20": { when: tlsOn } } }
  sasl:
    from: [metadata, auth]
    values: [none, plaintext, scram_sha256, scram_sha512, oauthbearer, gssapi]
    before:
      "2.20": { parser: trimmed }
      "2.18": { values: [plaintext, scram_sha256, scram_sha512, oauthbearer, gssapi] }
      "2.13": { values: [plaintext, scram_sha256, scram_sha512, oauthbearer] }
  username: { from: [auth], before: { "2.20": { parser: plain } } }
  password: { from: [auth], credential: true, before: { "2.20": { parser: plain } } }
  saslTokenProvider:
    since: "2.14"
    from: [metadata, auth]
    values: [bearer, aws_msk_iam]
    default: bearer
    before: { "2.20": { parser: trimmed, when: "sasl == 'oauthbearer'" } }
  oauthTokenEndpointUri: { from: [auth], address: true, since: "2.9", before: { "2.20": { parser: plain } } }
  scopes: { from: [auth], since: "2.9" }
  oauthExtensions: { from: [auth], since: "2.11", before: { "2.20": { parser: plain } } }
  awsRegion: { since: "2.14", before: { "2.20": { parser: plain } } }
  keytab: { from: [auth], credential: true, since: "2.13", before: { "2.20": { parser: plain } } }
  ccacheName: { from: [auth], since: "2.21" }
  realm: { from: [auth], since: "2.13", before: { "2.20": { parser: plain } } }
  kerberosConfig: { from: [auth], since: "2.13", before: { "2.20": { parser: plain } } }
  kerberosServiceName: { from: [auth], since: "2.14" }
  kerberosDisableFAST: { from: [auth], type: bool, since: "2.16", before: { "2.20": { when: "sasl == 'gssapi'" } } }
let:
  tlsOn: tls == 'enable' || authTls == 'enable'
  iam: sasl == 'oauthbearer' && saslTokenProvider == 'aws_msk_iam'
  bearer: sasl == 'oauthbearer' && (before(2.14) || saslTokenProvider == 'bearer')
conditions:
  even-with-limit:
    since: "2.18"
    when: ensureEvenDistributionOfPartitions == true && limitToPartitionsWithLag == true
    at: ensureEvenDistributionOfPartitions
    conflict: "`ensureEvenDistributionOfPartitions` cannot be used together with `limitToPartitionsWithLag`"
    help: keep one of the two
  even-needs-topic:
    since: "2.18"
    when: ensureEvenDistributionOfPartitions == true
    require: [topic]
    because: "`ensureEvenDistributionOfPartitions` is on"
  partitions-with-spaces:
    until: "2.19"
    when: topic && like(partitionLimitation, '* *')
    at: partitionLimitation
    invalid: before KEDA 2.20, `partitionLimitation` cannot hold spaces
    help: write it as `0,2,5-8`
  tls-twice:
    until: "2.19"
    when: tls == 'enable' && authTls
    at: tls
    conflict: "`tls` is set both in the metadata and in the authentication"
    help: keep one of the two
  sasl-twice:
    until: "2.19"
    when: metadata.sasl && auth.sasl
    at: sasl
    conflict: "`sasl` is set both in the metadata and in the authentication"
    help: keep one of the two
  token-provider-twice:
    since: "2.14"
    until: "2.19"
    when: sasl == 'oauthbearer' && metadata.saslTokenProvider && auth.saslTokenProvider
    at: saslTokenProvider
    conflict: "`saslTokenProvider` is set both in the metadata and in the authentication"
    help: keep one of the two
  sasl-login:
    when: sasl in ['plaintext', 'scram_sha256', 'scram_sha512']
    require: [username, password]
    because: this `sasl` mechanism logs in with a username and password
  oauth-client:
    when: bearer
    require: [username, password, oauthTokenEndpointUri]
    because: "`sasl` is `oauthbearer`, which takes the client's id as `username` and its secret as `password`"
  oauth-extensions-form:
    when: bearer && oauthExtensions && !matches(oauthExtensions, '^[^,=]*=[^,=]*(,[^,=]*=[^,=]*)*$')
    at: oauthExtensions
    invalid: "`oauthExtensions` is not a list of `name=value` pairs"
    help: write it as `logicalCluster=a,identityPoolId=b`
  iam-region: { since: "2.14", when: iam, require: [awsRegion], because: "`saslTokenProvider` is `aws_msk_iam`" }
  iam-needs-tls:
    since: "2.14"
    when: iam && !tlsOn
    at: tls
    missing: Amazon MSK accepts IAM logins only over TLS, and `tls` is not enabled
    help: "set `tls: enable`"
  kerberos-login:
    since: "2.13"
    when: sasl == 'gssapi'
    require: [username, realm, kerberosConfig]
    because: "`sasl` is `gssapi`"
  kerberos-no-secret:
    since: "2.13"
    when: sasl == 'gssapi' && !password && !keytab && !ccacheName
    at: [password, keytab, ccacheName]
    missing: "`sasl` is `gssapi`, and there is no Kerberos password or keytab"
    help: supply `password` or `keytab`, or from KEDA 2.21 on `ccacheName`, through the authentication
  kerberos-two-secrets:
    since: "2.13"
    when: sasl == 'gssapi' && password && keytab
    at: keytab
    conflict: "`password` and `keytab` are both given, and Kerberos takes only one"
    help: remove one of them from the authentication
  kerberos-cache-with-secret:
    since: "2.21"
    when: sasl == 'gssapi' && ccacheName && (password || keytab)
    at: ccacheName
    conflict: "`ccacheName` is given beside `password` or `keytab`, and Kerberos takes only one"
    help: remove one of them from the authentication
  kerberos-cache-path:
    since: "2.21"
    when: sasl == 'gssapi' && like(ccacheName, '*/*')
    at: ccacheName
    invalid: "`ccacheName` is a path"
    help: give the bare name of a file in the operator's `/tmp/kerberos/ccache`
  topic-metadata-needs-topic:
    since: "2.21"
    when: fullMetadata == false
    require: [topic]
    because: "`fullMetadata` is false"
  bootstrap-servers-with-scheme:
    when: like(bootstrapServers, '*://*')
    at: bootstrapServers
    unusable: "`bootstrapServers` has a scheme, and KEDA expects only a host and a port"
    help: write it as `kafka.namespace:9092`
  server-without-port:
    when: bootstrapServers && matches(bootstrapServers, '(^|,) *[^:, ]+ *(,|$)')
    at: bootstrapServers
    advice: a server in `bootstrapServers` has no port, and the client has no default for one
    help: write each as `kafka.namespace:9092`
legacy: { brokerList: bootstrapServers }
