summary: The result of a Graphite query.
since: "2.5"
before: { "2.19": { parser: plain } }
include: [{ fragment: shared-auth-keys, since: "2.21" }]
parameters:
  serverAddress: { required: true, http: true }
  query: { required: true }
  queryTime: { required: true }
  threshold: { target: true, type: float, default: 100 }
  activationThreshold: { type: float, since: "2.8", before: { "2.19": { parser: keyed } } }
  authMode: { values: [basic], before: { "2.19": { parser: keyed } } }
  username: { from: [auth] }
  password: { from: [auth], credential: true }
conditions:
  basic-username:
    when: authMode == 'basic'
    require: [username]
    because: "`authMode` is `basic`"
  login-needs-mode:
    since: "2.21"
    when: username && !authModes
    changed: "from KEDA 2.21 on, graphite may send `username` and `password` only with `authMode: basic`"
    help: "set `authMode: basic`"
