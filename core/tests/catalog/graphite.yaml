valid:
  metadata: { serverAddress: "http://graphite.metrics", query: shop.carts, queryTime: -5min }
cases:
  - { metadata: { queryTime: null }, expect: [missing queryTime] }
  - { metadata: { authMode: basic }, expect: [basic-username] }
  - { metadata: { authMode: basic }, auth: { username: keda } }
  - { metadata: { authMode: "" } }
  - { version: "2.18", metadata: { authMode: "" }, expect: [invalid authMode] }
