valid:
  identity: gcp
  metadata: { subscriptionName: billing }
cases:
  - { metadata: { subscriptionName: null }, expect: [no-resource] }
  - { metadata: { topicName: sales }, expect: [two-resources] }
  - { metadata: { topicName: "" } }
  - { version: "2.17", metadata: { topicName: "" }, expect: [two-resources] }
  - { env: { subscriptionName: billing } }
  - { version: "2.17", env: { subscriptionName: billing }, expect: [name-twice] }
  - { version: "2.12", metadata: { subscriptionName: null, topicName: sales }, expect: [missing subscriptionName] }
  - { metadata: { timeHorizon: 1d }, expect: [invalid timeHorizon] }
  - { version: "2.17", metadata: { timeHorizon: 1d } }
  - { metadata: { subscriptionSize: "8" }, expect: [removed subscriptionSize] }
  - { version: "2.19", metadata: { subscriptionSize: "8" }, expect: [deprecated subscriptionSize] }
