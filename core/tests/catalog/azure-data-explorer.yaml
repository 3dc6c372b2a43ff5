valid:
  metadata:
    endpoint: "https://shop.northeurope.kusto.windows.net"
    databaseName: shop
    query: Orders | count
    threshold: "100"
    tenantId: example.com
    clientId: keda
  auth: { clientSecret: opensesame }
cases:
  - { metadata: { threshold: null }, expect: [missing threshold] }
  - { version: "2.19", metadata: { threshold: null } }
  - { auth: { clientSecret: null }, expect: [azure-client-secret] }
  - { auth: { clientSecret: null }, identity: azure-workload }
  - { env: { clientSecret: opensesame }, expect: [removed clientSecret] }
  - { version: "2.19", auth: { clientSecret: null }, env: { clientSecret: opensesame }, expect: [secret-name-sent] }
  - { version: "2.12", auth: { clientSecret: null }, env: { clientSecret: opensesame } }
  - { version: "2.12", metadata: { clientSecret: opensesame }, expect: [deprecated clientSecret] }
  - { metadata: { clientSecret: opensesame }, expect: [removed clientSecret] }
  - { metadata: { endpoint: "http://shop.example" }, expect: [endpoint-scheme] }
