summary: The result of a Loki query.
since: "2.9"
before: { "2.16": { parser: plain } }
include:
  - { fragment: http-auth, since: "2.18" }
  - { fragment: http-auth-plain, until: "2.17" }
parameters:
  serverAddress: { required: true, http: true }
  query: { required: true }
  threshold: { target: true, type: float, required: true, before: { "2.16": { when: "!formula" } } }
  activationThreshold: { type: float, before: { "2.16": { parser: keyed } } }
  tenantName: {}
  ignoreNullValues: { type: bool, default: true }
  unsafeSsl: { type: bool }
