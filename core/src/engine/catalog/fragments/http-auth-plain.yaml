# KEDA's `authentication.GetAuthConfigs`, which `http-auth` replaced one scaler at a time.
parser: plain
parameters:
  authModes: { parser: keyed, list: ",", values: [basic, bearer, custom, oauth, tls] }
  bearerToken: { from: [auth], credential: true }
  username: { from: [auth] }
  password: { from: [auth], credential: true }
  ca: { from: [auth] }
  cert: { from: [auth] }
  key: { from: [auth], credential: true }
  oauthTokenURI: { from: [auth], address: true }
  clientID: { from: [auth] }
  clientSecret: { from: [auth], credential: true }
  scope: { from: [auth] }
  endpointParams: { from: [auth], type: query, when: "has(authModes, 'oauth')", since: "2.13" }
  customAuthHeader: { from: [auth] }
  customAuthValue: { from: [auth], credential: true }
conditions:
  plain-auth-bearer: { when: "has(authModes, 'bearer')", require: [bearerToken], because: "`authModes` has `bearer`" }
  plain-auth-basic: { when: "has(authModes, 'basic')", require: [username], because: "`authModes` has `basic`" }
  plain-auth-tls: { when: "has(authModes, 'tls')", require: [cert, key], because: "`authModes` has `tls`" }
  plain-auth-custom:
    when: has(authModes, 'custom')
    require: [customAuthHeader, customAuthValue]
    because: "`authModes` has `custom`"
  plain-auth-exclusive:
    when: >-
      (has(authModes, 'basic') && (has(authModes, 'bearer') || has(authModes, 'oauth')))
      || (has(authModes, 'bearer') && has(authModes, 'oauth'))
    at: authModes
    conflict: "`authModes` has more than one of `basic`, `bearer` and `oauth`"
    help: keep the one that the server expects
  plain-auth-modes-unset:
    when: "!authModes && (username || bearerToken || customAuthValue || clientSecret)"
    at: authModes
    advice: the authentication supplies credentials, and KEDA sends none of them without `authModes`
    help: set `authModes` to the kind that the server expects, such as `basic` or `bearer`
