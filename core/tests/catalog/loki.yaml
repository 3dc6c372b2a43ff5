valid:
  metadata: { serverAddress: "http://loki.logs:3100", query: 'sum(rate({app="shop"}[2m]))', threshold: "40" }
cases:
  - { metadata: { threshold: null, ignoreNullValues: never }, expect: [missing threshold, invalid ignoreNullValues] }
  - { metadata: { authModes: basic }, expect: [auth-basic] }
  - { version: "2.17", metadata: { authModes: basic }, expect: [plain-auth-basic] }
