valid:
  metadata: { bootstrapServers: "kafka.streams:9092", consumerGroup: billing, topic: "invoices,refunds" }
cases:
  - { metadata: { consumerGroup: null }, expect: [missing consumerGroup] }
  - { metadata: { partitionLimitation: "1-2-3" }, expect: [invalid partitionLimitation] }
  - { metadata: { sasl: gssapi }, expect: [invalid sasl] }
  - { metadata: { tls: disable }, auth: { tls: enable }, expect: [tls-twice] }
  - { version: "2.14", metadata: { tls: disable }, auth: { tls: enable } }
  - { metadata: { sasl: none }, auth: { sasl: none }, expect: [sasl-twice] }
  - { metadata: { sasl: plaintext }, auth: { username: u }, expect: [sasl-login] }
  - { metadata: { sasl: scram_sha256 }, auth: { username: u }, expect: [scram-without-login] }
  - { version: "2.14", metadata: { sasl: scram_sha256 }, auth: { username: u }, expect: [sasl-login] }
  - { identity: aws, metadata: { sasl: aws_msk_iam, tls: enable, awsRegion: eu-north-1 } }
  - { identity: aws, metadata: { sasl: aws_msk_iam }, expect: [iam-region, iam-needs-tls] }
  - { metadata: { bootstrapServers: "PLAINTEXT://kafka:9092" }, expect: [bootstrap-servers-with-scheme] }
