summary: The result of a MySQL query.
before: { "2.15": { parser: plain } }
# KEDA also declares `metricName`, and overwrites whatever it is given.
parameters:
  connectionString: { from: [auth, env], credential: true, before: { "2.15": { parser: deferred } } }
  host: { from: [metadata, auth], address: true }
  port: { from: [metadata, auth] }
  dbName: { from: [metadata, auth] }
  username: { from: [metadata, auth, env], before: { "2.15": { from: [auth, metadata] } } }
  password: { from: [auth, env], credential: true }
  query: { required: true, before: { "2.15": { parser: keyed } } }
  queryValue: { target: true, type: float, required: true, before: { "2.15": { parser: keyed, when: "!formula" } } }
  activationQueryValue: { type: float, since: "2.8", before: { "2.15": { parser: keyed } } }
conditions:
  connection-string-form:
    when: connectionString && !matches(connectionString, '/|^$')
    at: connectionString
    invalid: "`connectionString` has no `/` before the database's name"
    help: write it as `user:password@tcp(host:3306)/database`
  no-server:
    until: "2.14"
    when: "!connectionString && !host"
    at: [connectionString, host]
    missing: the trigger does not say where MySQL is
    help: supply `connectionString`, or else `host`, `port`, `dbName`, `username` and `password`
  host-needs-rest:
    until: "2.14"
    when: "!connectionString && host"
    require: [port, dbName, username, password]
    because: there is no `connectionString`
  incomplete-address:
    since: "2.15"
    when: "!connectionString && !(host && port)"
    at: host
    unusable: without `connectionString`, or both `host` and `port`, KEDA cannot reach MySQL
    help: supply `connectionString`, or else `host`, `port`, `dbName`, `username` and `password`
  foreign-options:
    when: >-
      connectionString && matches(connectionString,
      '(?i)^(jdbc:|mysql[+a-z0-9]*://)|[?&](ssl|usessl|ssl-?mode|servertimezone|characterencoding|useunicode|autoreconnect|allowpublickeyretrieval)=')
    at: connectionString
    advice: "`connectionString` is written for another driver, and KEDA's will not connect with it"
    help: write it as `user:password@tcp(host:3306)/database`, with the options of Go's driver, such as `tls=true`
