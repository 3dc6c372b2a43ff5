valid:
  metadata: { address: "redis.cache:6379", stream: clicks, consumerGroup: counters }
cases:
  - { metadata: { stream: null }, expect: [missing stream] }
  - { metadata: { lagCount: "40" } }
  - { version: "2.16", metadata: { lagCount: "40" }, expect: [lag-needs-activation] }
  - { version: "2.16", metadata: { lagCount: "40", activationLagCount: "0" }, expect: [activation-lag-zero] }
  - { version: "2.15", metadata: { lagCount: "40", activationLagCount: "0" } }
  - { metadata: { consumerGroup: null, lagCount: "40" }, expect: [lag-without-group] }
  - { metadata: { streamLength: long }, expect: [invalid streamLength] }
  - { version: "2.15", metadata: { streamLength: long } }
  - { metadata: { consumerGroup: g, pendingEntriesCount: "0" }, expect: [no-positive-target] }
