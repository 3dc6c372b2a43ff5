# The login and TLS settings of all six Redis scalers.
include:
  - { fragment: client-cert, when: "before(2.16) && (enableTLS == true || tls == 'enable')", since: "2.12" }
parameters:
  username: { from: [metadata, env, auth], since: "2.5" }
  password: { from: [metadata, env, auth], credential: true, before: { "2.16": { from: [auth, env] } } }
  databaseIndex: { type: int, before: { "2.16": { type: int32 } } }
  enableTLS: { type: parse-bool }
  tls: { from: [auth], values: [enable, disable], since: "2.12", before: { "2.16": { parser: keyed-trimmed } } }
  cert: { from: [auth.Cert, auth], parser: trimmed, since: "2.12", before: { "2.16": { from: [auth] } } }
  unsafeSsl: { type: bool, since: "2.9" }
conditions:
  tls-twice:
    when: tls && (enableTLS == true || (enableTLS && !before(2.16)))
    at: enableTLS
    conflict: "TLS is set twice: by `enableTLS` in the metadata and by `tls` in the authentication"
    help: keep one of the two
