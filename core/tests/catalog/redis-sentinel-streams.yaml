valid:
  metadata: { addresses: "sentinel.cache:26379", sentinelMaster: main, stream: clicks, consumerGroup: counters }
cases:
  - { metadata: { pendingEntriesCount: few }, expect: [invalid pendingEntriesCount] }
  - { metadata: { sentinelMaster: null }, auth: { sentinelMaster: main, sentinelPassword: p } }
