summary: The number of MongoDB documents that match a query.
since: "2.1"
before: { "2.16": { parser: plain } }
include:
  - { fragment: client-cert, when: "tls == 'enable'", since: "2.19" }
parameters:
  connectionString: { from: [auth, metadata, env], credential: true, before: { "2.16": { from: [auth, env] } } }
  scheme: { from: [auth, metadata], values: [mongodb, mongodb+srv], default: mongodb, when: "!connectionString", since: "2.14" }
  host: { from: [auth, metadata], address: true }
  port:
    from: [auth, metadata]
    type: atoi
    min: 1
    max: 65535
    when: "!connectionString && scheme != 'mongodb+srv'"
  username: { from: [auth, metadata] }
  password: { from: [auth, metadata, env], credential: true, before: { "2.16": { from: [auth, env] } } }
  dbName: { from: [auth, metadata], required: true }
  collection: { required: true, before: { "2.16": { parser: keyed } } }
  query: { required: true, before: { "2.16": { parser: keyed } } }
  queryValue:
    target: true
    type: float
    required: true
    before: { "2.17": { type: int }, "2.16": { parser: keyed, when: "!formula" } }
  activationQueryValue: { type: float, since: "2.8", before: { "2.17": { type: int }, "2.16": { parser: keyed } } }
  tls: { from: [auth], values: [enable, disable], default: disable, since: "2.19" }
conditions:
  connection-string-scheme:
    when: connectionString && !matches(connectionString, '^mongodb(\+srv)?://')
    at: connectionString
    invalid: "`connectionString` does not start with `mongodb://` or `mongodb+srv://`"
    help: write it as `mongodb://user:password@host:27017/database`
  no-server:
    when: "!connectionString && !host"
    at: [connectionString, host]
    missing: the trigger does not say where MongoDB is
    help: supply `connectionString`, or else `host`, `port`, `username` and `password`
  host-needs-login:
    when: "!connectionString && host"
    require: [username, password]
    because: there is no `connectionString`
  password-line-break:
    until: "2.15"
    when: "!connectionString && newline(password)"
    at: password
    invalid: "`password` holds a line break, which this scaler does not trim"
    help: store the value without it, as `printf %s` and `echo -n` write it
  host-needs-port:
    when: "!connectionString && host && scheme != 'mongodb+srv'"
    require: [port]
    because: there is no `connectionString`, and `scheme` is not `mongodb+srv`
  tls-without-certificates:
    since: "2.19"
    when: tls == 'enable' && !cert && !key && !ca
    at: [ca, cert, key]
    missing: "`tls` is `enable`, and the authentication has no certificate"
    help: supply `ca`, or `cert` and `key`; for a public CA, drop `tls` and put `tls=true` in the connection string
