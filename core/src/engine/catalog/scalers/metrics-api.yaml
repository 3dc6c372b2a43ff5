summary: A number in the response of an HTTP endpoint.
before: { "2.18": { parser: keyed } }
include:
  - { fragment: http-auth, since: "2.18" }
  - { fragment: metrics-api-auth, until: "2.17" }
parameters:
  url: { required: true, http: true }
  valueLocation: { required: true }
  format: { values: [json, xml, yaml, prometheus], default: json, since: "2.14", before: { "2.18": { parser: keyed-trimmed } } }
  targetValue: { target: true, type: float }
  activationTargetValue: { type: float, since: "2.8" }
  unsafeSsl: { type: bool, since: "2.9" }
  aggregateFromKubeServiceEndpoints: { type: bool, since: "2.19" }
  aggregationType: { values: [average, sum, max, min], default: average, since: "2.19" }
  timeout: { type: duration, since: "2.20" }
conditions:
  no-target: { when: "!formula", require: [targetValue], because: no `scalingModifiers` formula sets the target }
  target-zero:
    since: "2.18"
    when: targetValue && targetValue == 0 && !formula
    at: targetValue
    invalid: "`targetValue` is 0"
    help: set the target for one replica, above 0
  mode-refused:
    since: "2.21"
    when: has(authModes, 'custom') || has(authModes, 'oauth')
    at: authModes
    invalid: from KEDA 2.21 on, `authMode` cannot be `custom` or `oauth`, for which earlier releases sent no credentials
    help: use `apiKey`, `basic`, `bearer` or `tls`, or remove it
  mode-ignored:
    since: "2.18"
    until: "2.20"
    when: has(authModes, 'custom') || has(authModes, 'oauth')
    at: authModes
    advice: this scaler sends no credentials for an `authMode` of `custom` or `oauth`
    help: use `apiKey`, `basic`, `bearer` or `tls`
  path-as-selector:
    since: "2.16"
    when: format == 'prometheus' && matches(valueLocation, '^[^{#]*[.]')
    at: valueLocation
    unusable: "with `format: prometheus`, `valueLocation` must be a metric's selector, and this is a path, so every poll fails"
    help: write it as `queue_length{queue="orders"}`, or set `format` to `json`
