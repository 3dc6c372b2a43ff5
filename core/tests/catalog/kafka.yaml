valid:
  metadata: { bootstrapServers: "a.kafka:9092,b.kafka:9092", consumerGroup: billing, topic: invoices }
cases:
  - { metadata: { bootstrapServers: null, consumerGroup: "" }, expect: [missing bootstrapServers, missing consumerGroup] }
  - { metadata: { lagThreshold: "0", activationLagThreshold: "-2" }, expect: [invalid lagThreshold, invalid activationLagThreshold] }
  - { metadata: { lagThreshold: "" } }
  - { version: "2.19", metadata: { lagThreshold: "" }, expect: [invalid lagThreshold] }
  - { metadata: { version: "3.6" }, expect: [invalid version] }

  - { metadata: { partitionLimitation: "0, 4-7" } }
  - { version: "2.19", metadata: { partitionLimitation: "0, 4-7" }, expect: [partitions-with-spaces] }
  - { metadata: { partitionLimitation: "4..7" }, expect: [invalid partitionLimitation] }
  - { metadata: { topic: null, partitionLimitation: "3" }, expect: [partitions-without-topic] }
  - { metadata: { allowIdleConsumers: "true", limitToPartitionsWithLag: "true" }, expect: [idle-consumers-with-limit] }
  - { metadata: { topic: null, limitToPartitionsWithLag: "true" }, expect: [limit-needs-topic] }
  - { metadata: { ensureEvenDistributionOfPartitions: "true", limitToPartitionsWithLag: "true" }, expect: [even-with-limit] }
  - { metadata: { topic: null, ensureEvenDistributionOfPartitions: "true" }, expect: [even-needs-topic] }

  - { metadata: { tls: "true" }, expect: [invalid tls] }
  - { auth: { tls: enable, cert: c }, expect: [cert-without-key] }
  - { metadata: { tls: enable }, auth: { tls: enable } }
  - { version: "2.19", metadata: { tls: enable }, auth: { tls: enable }, expect: [tls-twice] }
  - { metadata: { sasl: none } }
  - { version: "2.17", metadata: { sasl: none }, expect: [invalid sasl] }
  - { version: "2.19", metadata: { sasl: none }, auth: { sasl: none }, expect: [sasl-twice] }
  - { auth: { sasl: scram_sha512, username: u }, expect: [sasl-login] }
  - { auth: { sasl: oauthbearer, username: u, password: p }, expect: [oauth-client] }
  - { version: "2.13", auth: { sasl: oauthbearer, username: u, password: p }, expect: [oauth-client] }
  - auth: { sasl: oauthbearer, username: u, password: p, oauthTokenEndpointUri: "https://sso.example", oauthExtensions: "pool:7" }
    expect: [oauth-extensions-form]
  - version: "2.19"
    metadata: { sasl: oauthbearer, saslTokenProvider: bearer }
    auth: { saslTokenProvider: bearer, username: u, password: p, oauthTokenEndpointUri: "https://sso.example" }
    expect: [token-provider-twice]

  - { identity: aws, metadata: { sasl: oauthbearer, saslTokenProvider: aws_msk_iam, tls: enable, awsRegion: eu-north-1 } }
  - { identity: aws, metadata: { sasl: oauthbearer, saslTokenProvider: aws_msk_iam }, expect: [iam-region, iam-needs-tls] }

  - { auth: { sasl: gssapi, username: u, keytab: k, realm: SHOP, kerberosConfig: c } }
  - { auth: { sasl: gssapi, username: u, realm: SHOP }, expect: [kerberos-login, kerberos-no-secret] }
  - { auth: { sasl: gssapi, username: u, keytab: k, password: p, realm: SHOP, kerberosConfig: c }, expect: [kerberos-two-secrets] }
  - { metadata: { bootstrapServers: "PLAINTEXT://kafka:9092" }, expect: [bootstrap-servers-with-scheme] }
  - { metadata: { fullMetadata: "false" } }
  - { metadata: { fullMetadata: "false", topic: null }, expect: [topic-metadata-needs-topic] }
  - { auth: { sasl: gssapi, username: u, realm: r, kerberosConfig: c, ccacheName: worker } }
  - { auth: { sasl: gssapi, username: u, realm: r, kerberosConfig: c, ccacheName: /tmp/worker }, expect: [kerberos-cache-path] }
  - { auth: { sasl: gssapi, username: u, realm: r, kerberosConfig: c, ccacheName: worker, keytab: k }, expect: [kerberos-cache-with-secret] }
  - { metadata: { bootstrapServers: "a.kafka:9092, b.kafka" }, expect: [server-without-port] }
  - { auth: { username: u, password: p }, expect: [login-without-sasl] }
