summary: The result of an InfluxDB query.
since: "2.1"
before: { "2.16": { parser: keyed } }
parameters:
  serverURL: { from: [metadata, auth], required: true, address: true }
  query: { required: true }
  authToken:
    from: [metadata, env, auth]
    credential: true
    before: { "2.20": { required: true }, "2.16": { parser: plain } }
  organizationName:
    from: [metadata, env, auth]
    before: { "2.18": { required: true }, "2.16": { parser: plain } }
  influxVersion: { values: ["2", "3"], default: "2", since: "2.18" }
  database: { from: [metadata, auth], since: "2.18" }
  metricKey: { since: "2.18" }
  queryType:
    since: "2.18"
    values: [InfluxQL, FlightSQL]
    ignoreCase: true
    default: InfluxQL
    when: influxVersion == '3'
  thresholdValue: { target: true, type: float }
  activationThresholdValue: { type: float, since: "2.8" }
  unsafeSsl: { type: bool, since: "2.5" }
conditions:
  no-threshold: { when: "!formula", require: [thresholdValue], because: no `scalingModifiers` formula sets the target }
  threshold-zero:
    since: "2.16"
    when: thresholdValue && thresholdValue == 0 && !formula
    at: thresholdValue
    invalid: "`thresholdValue` is 0"
    help: set the target for one replica, above 0
  version-2:
    since: "2.18"
    when: influxVersion == '2'
    require: [organizationName]
    because: "`influxVersion` is 2, the default"
  version-3:
    since: "2.18"
    when: influxVersion == '3'
    require: [database, metricKey]
    because: "`influxVersion` is 3"
  version-3-token:
    since: "2.20"
    when: influxVersion == '3'
    require: [authToken]
    because: "`influxVersion` is 3"
  version-3-url:
    since: "2.18"
    when: influxVersion == '3' && serverURL && !is(serverURL, url)
    at: serverURL
    invalid: "`serverURL` is not a URL"
    help: write it as `https://influxdb.namespace:8181`
  two-tokens:
    since: "2.18"
    until: "2.19"
    when: metadata.authToken && (env.authToken || auth.authToken)
    at: authToken
    conflict: "`authToken` is in the metadata, and also comes from the environment or the authentication"
    help: remove it from the metadata
  server-without-scheme:
    when: serverURL && (before(2.18) || influxVersion == '2') && !like(serverURL, '*://*')
    at: serverURL
    unusable: "`serverURL` has no scheme, so every request fails"
    help: start it with `http://` or `https://`
retired:
  metadata.authToken:
    deprecated: "2.18"
    removed: "2.20"
    refused: true
    instead: keep the token in a Secret, and supply it through the authentication or `authTokenFromEnv`
