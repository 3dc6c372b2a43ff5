valid:
  identity: gcp
  metadata: { projectId: shop, instanceId: main, databaseId: orders, query: SELECT COUNT(*) FROM jobs }
cases:
  - { metadata: { instanceId: null }, expect: [missing instanceId] }
  - { formula: true, metadata: { targetValue: "0" }, expect: [invalid targetValue] }
  - { identity: none, expect: [gcp-no-credentials] }
  - { identity: none, env: { credentials: "{}" } }
