summary: A measure in OpenStack's Gnocchi.
since: "2.3"
before: { "2.18": { parser: plain } }
parameters:
  metricsURL: { required: true, http: true }
  metricID: { required: true }
  aggregationMethod: { required: true }
  granularity: { type: int, required: true }
  threshold: { target: true, type: float }
  activationThreshold: { type: float, since: "2.8" }
  timeout: { type: int, default: 30 }
  authURL: { from: [auth], parser: plain, required: true, address: true }
  userID: { from: [auth], parser: plain }
  password: { from: [auth], parser: plain, credential: true }
  appCredentialSecret: { from: [auth], parser: plain, credential: true }
conditions:
  auth-url-line-break:
    when: newline(authURL)
    at: authURL
    invalid: "`authURL` holds a line break, which this scaler does not trim"
    help: store the value without it, as `printf %s` and `echo -n` write it
  auth-url-scheme:
    when: authURL && !newline(authURL) && !(scheme(authURL) in ['http', 'https'])
    at: authURL
    invalid: "`authURL` is not an `http://` or `https://` URL"
    help: give Keystone's address, as `https://keystone.example:5000/v3`
  no-login:
    when: "!userID && !appCredentialSecret"
    at: [userID, appCredentialSecret]
    missing: the trigger has no way to log in to OpenStack
    help: supply `userID` and `password` through the authentication
  application-credential:
    when: appCredentialSecret && !userID
    at: appCredentialSecret
    advice: this scaler sends `appCredentialSecret` as the credential's id, with no secret, so Keystone will refuse it
    help: supply `userID` and `password` instead
  user-needs-password: { when: userID, require: [password], because: "`userID` is given" }
  no-target:
    when: "!threshold && !formula"
    at: threshold
    unusable: without `threshold` the target is zero, so the API server refuses the HPA
    help: set the value that one replica should handle
