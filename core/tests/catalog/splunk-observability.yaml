valid:
  metadata: { query: "data('jobs').publish()", duration: "20", queryAggregator: max, targetValue: "80", activationTargetValue: "1" }
  auth: { accessToken: t, realm: eu0 }
cases:
  - { metadata: { duration: 20s }, auth: { realm: null }, expect: [invalid duration, missing realm] }
  - { metadata: { queryAggregator: null } }
  - { metadata: { queryAggregator: latest } }
  - { metadata: { queryAggregator: median }, expect: [invalid queryAggregator] }
  - { version: "2.20", metadata: { queryAggregator: median }, expect: [unknown-aggregator] }
