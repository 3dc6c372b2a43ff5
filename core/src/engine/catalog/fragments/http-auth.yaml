# KEDA's `authentication.Config`. Scalers that have not moved to it include `http-auth-plain`.
parser: typed
parameters:
  authModes:
    from: [metadata, auth]
    aliases: [authMode]
    list: ","
    values: [apiKey, basic, bearer, custom, oauth, tls]
    exclusive: [basic, bearer, oauth]
    before: { "2.18": { from: [metadata], aliases: [] } }
  bearerToken: { from: [auth], aliases: [token], credential: true, before: { "2.18": { aliases: [] } } }
  username: { from: [auth] }
  password: { from: [auth], credential: true }
  ca: { from: [auth] }
  cert: { from: [auth] }
  key: { from: [auth], credential: true }
  oauthTokenURI: { from: [auth], address: true }
  clientID: { from: [auth] }
  clientSecret: { from: [auth], credential: true }
  scopes: { from: [auth], aliases: [scope], before: { "2.20": { aliases: [] } } }
  endpointParams: { from: [auth], type: query }
  customAuthHeader: { from: [auth] }
  customAuthValue: { from: [auth], credential: true }
  apiKey: { from: [metadata, auth], credential: true, since: "2.18" }
  method: { from: [metadata, auth], values: [header, query], default: header, since: "2.18" }
  keyParamName: { from: [metadata, auth], since: "2.18" }
conditions:
  auth-bearer: { when: "has(authModes, 'bearer')", require: [bearerToken], because: "`authModes` has `bearer`" }
  auth-basic: { when: "has(authModes, 'basic')", require: [username], because: "`authModes` has `basic`" }
  auth-tls: { when: "has(authModes, 'tls')", require: [cert, key], because: "`authModes` has `tls`" }
  auth-oauth:
    when: has(authModes, 'oauth')
    require: [oauthTokenURI, clientID]
    because: "`authModes` has `oauth`"
  auth-oauth-secret:
    until: "2.19"
    when: has(authModes, 'oauth')
    require: [clientSecret]
    because: "`authModes` has `oauth`"
  auth-custom:
    when: has(authModes, 'custom')
    require: [customAuthHeader, customAuthValue]
    because: "`authModes` has `custom`"
  auth-api-key:
    since: "2.18"
    when: has(authModes, 'apiKey')
    require: [apiKey]
    because: "`authModes` has `apiKey`"
  auth-modes-unset:
    when: "!authModes && (username || bearerToken || customAuthValue || clientSecret || cert)"
    at: authModes
    advice: the authentication supplies credentials, and KEDA sends none of them without `authModes`
    help: set `authModes` to the kind that the server expects, such as `basic` or `bearer`
