summary: The result of a SQL Server query.
since: "2.2"
before: { "2.18": { parser: plain } }
clouds: [azure]
parameters:
  connectionString: { from: [auth, env], credential: true, before: { "2.18": { parser: deferred } } }
  host: { from: [auth, metadata], address: true }
  port: { from: [auth, metadata], type: int, before: { "2.18": { when: "!connectionString" } } }
  database: { from: [auth, metadata] }
  username: { from: [auth, metadata] }
  password: { from: [auth, env], credential: true }
  query: { required: true, before: { "2.18": { parser: keyed } } }
  targetValue: { target: true, type: float, required: true, before: { "2.18": { parser: keyed, when: "!formula" } } }
  activationTargetValue: { type: float, since: "2.8", before: { "2.18": { parser: keyed } } }
conditions:
  no-server:
    when: "!connectionString && !host"
    at: [connectionString, host]
    missing: the trigger does not say where SQL Server is
    help: set `host`, or supply `connectionString` through the authentication or `connectionStringFromEnv`
  host-not-a-name:
    when: >-
      !connectionString && (matches(host, '[/\\ ]') || newline(host))
    at: host
    invalid: "`host` holds a slash, a space or a line break, and KEDA expects only a host name"
    help: write it as `sql.namespace`, with the port in `port`; a URL or a named instance goes in `connectionString`
  target-zero:
    since: "2.18"
    when: targetValue && targetValue == 0 && !formula
    at: targetValue
    invalid: "`targetValue` is 0"
    help: set the target for one replica, above 0
  unsupported-identity:
    since: "2.20"
    when: "!(identity in ['none', 'azure-workload'])"
    at: identity
    invalid: the only pod identity that this scaler supports is `azure-workload`
    help: use `azure-workload`, or remove `podIdentity` and supply a password
  foreign-options:
    when: connectionString && like(connectionString, 'jdbc:*')
    at: connectionString
    advice: "`connectionString` is written for JDBC, and KEDA's driver will not connect with it"
    help: write it as `sqlserver://user:password@host:1433?database=name`
