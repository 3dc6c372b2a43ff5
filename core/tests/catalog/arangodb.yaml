valid:
  metadata:
    endpoints: "https://arango.db:8529"
    dbName: shop
    collection: orders
    query: "RETURN { value: LENGTH(orders) }"
    queryValue: "20"
cases:
  - { metadata: { collection: null }, expect: [missing collection] }
  - { metadata: { queryValue: "0" }, expect: [no-target] }
  - { metadata: { queryValue: null }, formula: true }
  - { version: "2.14", metadata: { queryValue: "0" }, expect: [no-auth-mode, unusable queryValue] }
  - { version: "2.14", metadata: { queryValue: null, authModes: basic }, auth: { username: keda }, expect: [missing queryValue] }
  - { metadata: { authModes: basic }, auth: { username: keda } }
  - { version: "2.14", metadata: { authModes: basic }, auth: { username: keda, endpoints: "https://arango.db\n" }, expect: [line-break] }
