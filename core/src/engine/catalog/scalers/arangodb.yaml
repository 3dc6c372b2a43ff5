summary: The result of an ArangoDB query.
since: "2.10"
before: { "2.15": { parser: keyed } }
include:
  - { fragment: http-auth, since: "2.15" }
  - { fragment: http-auth-plain, until: "2.14" }
parameters:
  endpoints:
    from: [auth, metadata]
    list: ","
    type: url
    required: true
    address: true
    before: { "2.15": { parser: plain } }
  dbName:
    from: [metadata, auth]
    required: true
    before: { "2.18": { from: [auth, metadata], parser: plain } }
  collection: { required: true }
  query: { required: true }
  queryValue: { target: true, type: float, before: { "2.15": { required: true, when: "!formula" } } }
  activationQueryValue: { type: float }
  unsafeSsl: { type: bool, before: { "2.15": { parser: plain } } }
  connectionLimit: { type: int }
conditions:
  no-target:
    since: "2.15"
    when: queryValue == 0 && !formula
    at: queryValue
    missing: "`queryValue` is missing or 0"
    help: set `queryValue` to the query result that one replica should handle
  no-auth-mode:
    until: "2.14"
    when: "!authModes"
    at: authModes
    missing: the trigger has no `authModes`, which makes this KEDA's operator panic
    help: set `authModes` to `basic` or `bearer`, and supply the credentials through a TriggerAuthentication
  line-break:
    when: newline(endpoints)
    at: endpoints
    invalid: "`endpoints` starts or ends with a line break, which this KEDA does not remove"
    help: store the value without one; `echo` adds it unless given `-n`
