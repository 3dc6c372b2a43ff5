summary: The result of a PostgreSQL query.
before: { "2.16": { parser: plain } }
clouds: [azure]
parameters:
  connection: { from: [auth, env], credential: true, before: { "2.16": { parser: deferred } } }
  host: { from: [auth, metadata], address: true }
  port: { from: [auth, metadata], type: atoi, list: ",", min: 1, max: 65535, parser: trimmed, when: driverReadsParts }
  userName: { from: [auth, metadata] }
  password: { from: [auth, env], credential: true }
  dbName: { from: [auth, metadata] }
  sslmode:
    from: [auth, metadata]
    values: [disable, allow, prefer, require, verify-ca, verify-full]
    parser: trimmed
    when: driverReadsParts
  query: { required: true, before: { "2.16": { parser: keyed } } }
  targetQueryValue: { target: true, type: float, before: { "2.16": { parser: keyed } } }
  activationTargetQueryValue: { type: float, since: "2.8", before: { "2.16": { parser: keyed } } }
let:
  # 2.15 alone chooses by identity: `azure-workload` needs the parts, and other providers need nothing.
  fromParts: >-
    (!connection && (identity == 'none' || before(2.15) || !before(2.16)))
    || (identity == 'azure-workload' && !before(2.15) && before(2.16))
  readsConnection: identity == 'none' || before(2.15) || (identity != 'azure-workload' && !before(2.16))
  driverReadsParts: "!connection && (identity == 'none' || before(2.15))"
conditions:
  connection-form:
    when: connection && readsConnection && !matches(connection, '=|^postgres(ql)?://')
    at: connection
    invalid: "`connection` is not a PostgreSQL connection string"
    help: write it as `postgresql://user:password@host:5432/database`, or as `host=… user=…`
  no-server:
    when: fromParts && !host
    at: [connection, host]
    missing: the trigger does not say where PostgreSQL is
    help: supply `connection` through the authentication or `connectionFromEnv`, or else set `host`, `port`, `userName`, `dbName` and `sslmode`
  host-needs-rest:
    when: fromParts && host
    require: [port, userName, dbName, sslmode]
    because: the connection is built from `host`
  unsupported-identity:
    since: "2.15"
    when: "!(identity in ['none', 'azure-workload']) && (!connection || before(2.16))"
    at: identity
    unusable: with a pod identity other than `azure-workload`, KEDA ignores `host` and the login, and cannot connect
    help: remove `podIdentity` from the authentication
  no-target: { when: "!formula", require: [targetQueryValue], because: no `scalingModifiers` formula sets the target }
  target-zero:
    since: "2.16"
    when: targetQueryValue && targetQueryValue == 0 && !formula
    at: targetQueryValue
    invalid: "`targetQueryValue` is 0"
    help: set the target for one replica, above 0
  foreign-options:
    when: >-
      connection && readsConnection && matches(connection,
      '(?i)^jdbc:|;\s*(user ?id|username|password|database)=|[?& ](ssl|usessl|sslfactory|sslaccept|schema|currentschema|applicationname|targetservertype|pgbouncer|connection_limit|pool|pool_timeout|pool_m[a-z_]+|reconnect|charset|encoding|serverversion)=')
    at: connection
    advice: "`connection` is written for another driver, and KEDA's sends each option that it does not know to the server, which refuses it"
    help: give KEDA a connection string of its own, with libpq's options only, such as `sslmode=require`
  foreign-scheme:
    when: connection && readsConnection && matches(connection, '^[A-Za-z][A-Za-z0-9]*[+][A-Za-z0-9_]+://.*=')
    at: connection
    unusable: "`connection` has a driver's name in its scheme, so KEDA does not read it as a URL and finds no host"
    help: give KEDA a URL of its own, which starts with `postgresql://`
