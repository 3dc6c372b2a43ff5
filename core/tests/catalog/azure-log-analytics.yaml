valid:
  identity: azure-workload
  metadata: { workspaceId: shop, query: Orders | count, threshold: "100" }
cases:
  - { metadata: { workspaceId: null }, expect: [missing workspaceId] }
  - { metadata: { cloud: Private }, expect: [private-resource] }
  - { metadata: { timeout: 5s } }
  - { version: "2.17", metadata: { timeout: 5s }, expect: [invalid timeout] }
  - { identity: none, auth: { tenantId: example.com, clientId: keda }, expect: [azure-client-secret] }
  - version: "2.17"
    identity: none
    auth: { tenantId: "example.com\n", clientId: keda, clientSecret: opensesame }
    expect: [azure-tenant-id]
