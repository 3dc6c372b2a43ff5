summary: The result of a ClickHouse query.
since: "2.21"
include: [{ fragment: client-cert, when: tls == true }]
parameters:
  connectionString: { from: [auth, env], type: url, credential: true }
  host: { from: [metadata, auth], address: true }
  port: { from: [metadata, auth], default: "9000" }
  database: { from: [metadata, auth], default: default }
  username: { from: [metadata, auth, env], default: default }
  password: { from: [auth, env], credential: true }
  query: { required: true }
  targetQueryValue: { target: true, type: float, required: true }
  activationTargetQueryValue: { type: float }
  maxIdleConns: { from: [metadata, auth], type: int }
  maxOpenConns: { from: [metadata, auth], type: int }
  connMaxLifetime: { from: [metadata, auth], type: duration }
  tls: { from: [auth], type: bool }
  unsafeSsl: { from: [auth], type: bool }
conditions:
  no-server:
    when: "!connectionString && !host"
    at: [connectionString, host]
    missing: the trigger does not say where ClickHouse is
    help: set `host`, or supply `connectionString` through the authentication or `connectionStringFromEnv`
  host-with-scheme:
    when: "!connectionString && like(host, '*://*')"
    at: host
    unusable: "`host` has a scheme, and KEDA expects only a name"
    help: write it as `clickhouse.namespace`, and give the port in `port`
  host-with-port:
    when: "!connectionString && metadata.host && matches(metadata.host, '^[^:/]+:[0-9]+$')"
    at: host
    unusable: "`host` has a port, and KEDA adds another"
    help: give the port in `port`
  target-zero:
    when: targetQueryValue && targetQueryValue == 0 && !formula
    at: targetQueryValue
    invalid: "`targetQueryValue` is 0"
    help: set the target for one replica, above 0
