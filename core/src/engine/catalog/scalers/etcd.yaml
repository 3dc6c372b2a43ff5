summary: The value of a key in etcd.
since: "2.9"
before: { "2.16": { parser: plain } }
include: [{ fragment: client-cert, when: "tls == 'enable'" }]
parameters:
  endpoints: { list: ",", required: true, address: true }
  watchKey: { required: true }
  value: { target: true, type: float, required: true, before: { "2.16": { above: 0 } } }
  activationValue: { type: float, before: { "2.16": { parser: keyed } } }
  watchProgressNotifyInterval: { type: int, default: 600, min: 1, before: { "2.16": { parser: keyed } } }
  username: { from: [auth, env], since: "2.16" }
  password: { from: [auth, env], credential: true, since: "2.16" }
  tls: { from: [auth], values: [enable, disable], default: disable, before: { "2.16": { parser: keyed-trimmed } } }
conditions:
  login:
    when: username || password
    require: [username, password]
    because: a login needs both `username` and `password`
