# How `metrics-api` logged in before it moved to `http-auth`: one mode at a time.
parser: plain
parameters:
  authMode: { values: [apiKey, basic, bearer, tls], parser: keyed-trimmed }
  apiKey: { from: [auth], credential: true }
  method: {}
  keyParamName: {}
  username: { from: [auth] }
  password: { from: [auth], credential: true }
  token: { from: [auth], credential: true, since: "2.5" }
  ca: { from: [auth] }
  cert: { from: [auth] }
  key: { from: [auth], credential: true }
conditions:
  mode-api-key: { when: "authMode == 'apiKey'", require: [apiKey], because: "`authMode` is `apiKey`" }
  mode-basic: { when: "authMode == 'basic'", require: [username], because: "`authMode` is `basic`" }
  mode-bearer: { when: "authMode == 'bearer'", require: [token], because: "`authMode` is `bearer`" }
  mode-tls: { when: "authMode == 'tls'", require: [ca, cert, key], because: "`authMode` is `tls`" }
  mode-unset:
    when: "!authMode && (username || token || apiKey || cert)"
    at: authMode
    advice: the authentication supplies credentials, and KEDA sends none of them without `authMode`
    help: set `authMode` to the kind that the server expects, such as `basic` or `bearer`
