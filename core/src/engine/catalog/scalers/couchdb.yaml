summary: Documents that a CouchDB query returns.
since: "2.9"
before: { "2.16": { parser: plain } }
parameters:
  connectionString:
    from: [auth, metadata, env]
    credential: true
    before: { "2.16": { from: [auth, env] } }
  host: { from: [auth, metadata], address: true }
  port: { from: [auth, metadata] }
  username: { from: [auth, metadata] }
  password:
    from: [auth, metadata, env]
    credential: true
    before: { "2.16": { from: [auth, env] } }
  dbName:
    from: [auth, metadata]
    required: true
    when: "!connectionString || before(2.16)"
  query: { before: { "2.16": { required: true, parser: keyed } } }
  queryValue: { target: true, type: int, before: { "2.16": { required: true, when: "!formula", parser: keyed } } }
  activationQueryValue: { type: int, before: { "2.16": { parser: keyed } } }
conditions:
  server:
    when: "!connectionString"
    require: [host, port, username, password]
    because: there is no `connectionString`
  host-name:
    when: host && !connectionString && (matches(host, '://|\s') || newline(host))
    at: host
    invalid: "`host` is not a bare host name"
    help: remove the scheme and any space or line break, or give the URL as `connectionString`
  port-number:
    when: port && !connectionString && (!matches(port, '(^|:)\d*([/?#]|$)') || newline(port))
    at: port
    invalid: "`port` is not a number"
    help: 'write a port such as "5984"'
  no-target:
    since: "2.16"
    when: queryValue == 0 && !formula
    at: queryValue
    missing: "`queryValue` is missing or 0"
    help: set `queryValue` to the number of documents that one replica should handle
  no-query:
    since: "2.16"
    when: "!query"
    at: query
    unusable: the trigger has no `query`, so every poll fails
    help: 'set `query` to a Mango query, such as `{"selector": {"state": "new"}}`'
  line-break:
    when: newline(connectionString)
    at: connectionString
    invalid: "`connectionString` starts or ends with a line break, which this KEDA does not remove"
    help: store the value without one; `echo` adds it unless given `-n`
