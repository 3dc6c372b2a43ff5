valid:
  metadata: { adminURL: "http://pulsar.bus:8080", topic: "persistent://shop/eu/orders", subscription: packer }
cases:
  - { metadata: { subscription: null }, expect: [missing subscription] }
  - { metricType: Utilization }
  - { metadata: { isPartitionedTopic: "yes" }, expect: [invalid isPartitionedTopic] }
  - { version: "2.17", metadata: { isPartitionedTopic: "yes" } }
  - { metadata: { tls: enable }, auth: { cert: c }, expect: [certificate-incomplete] }
  - { metadata: { authModes: oauth, oauthTokenURI: "https://sso.example", clientID: keda } }
  - { metadata: { authModes: oauth, clientID: keda }, expect: [auth-oauth] }
  - { version: "2.19", metadata: { authModes: oauth } }
  - { version: "2.15", metadata: { msgBacklog: "5" }, expect: [deprecated msgBacklog] }
  - { metadata: { msgBacklog: "5" }, expect: [removed msgBacklog] }
