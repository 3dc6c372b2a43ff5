valid:
  metadata: { databaseId: shop, containerId: orders, leaseDatabaseId: shop, leaseContainerId: leases, processorName: worker }
  auth: { connection: "AccountEndpoint=https://shop.example.com;AccountKey=a2V5" }
cases:
  - { auth: { connection: null }, expect: [no-account] }
  - { auth: { connection: "https://shop.example.com" }, expect: [connection-form] }
  - { auth: { leaseConnection: "AccountEndpoint=https://a" }, expect: [lease-connection-form] }
  - { auth: { connection: null, endpoint: "https://a", cosmosDBKey: k } }
  - { auth: { connection: null, endpoint: "https://a", tenantId: t, clientId: c }, expect: [no-credentials] }
  - { auth: { connection: null, endpoint: "https://a", tenantId: t, clientId: c, clientSecret: s } }
  - { metadata: { leaseEndpoint: "https://b" }, expect: [no-credentials] }
  - { metadata: { leaseEndpoint: "https://b" }, identity: azure-workload }
  - { identity: gcp, expect: [azure-foreign-identity] }
  - { metadata: { activationChangeFeedLagThreshold: "100" }, expect: [activation-not-below] }
  - { metadata: { cloud: Private } }
  - metadata: { cloud: Private, leaseEndpoint: "https://b" }
    auth: { tenantId: t, clientId: c, clientSecret: s }
    expect: [private-resource, private-directory]
