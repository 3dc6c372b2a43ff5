summary: PredictKube's forecast of a Prometheus query.
since: "2.6"
before: { "2.16": { parser: keyed } }
include:
  - { fragment: http-auth, since: "2.16" }
  - { fragment: http-auth-plain, until: "2.15" }
parameters:
  prometheusAddress: { type: url, required: true, http: true }
  query: { required: true, before: { "2.16": { parser: plain } } }
  predictHorizon: { required: true }
  historyTimeWindow: { required: true }
  queryStep: { required: true }
  threshold: { target: true, type: float }
  activationThreshold: { type: float, since: "2.8" }
  apiKey: { from: [auth], required: true, credential: true }
conditions:
  address-without-scheme:
    when: prometheusAddress && scheme(prometheusAddress) == ''
    at: prometheusAddress
    invalid: "`prometheusAddress` has no scheme"
    help: write it as `http://prometheus.namespace:9090`
  key-not-jwt:
    when: apiKey && !matches(apiKey, '^[-\w]+\.[-\w]+\.[-\w]*$')
    at: apiKey
    invalid: "`apiKey` is not a JSON Web Token"
    help: supply the whole key that PredictKube issued, with its three parts
  horizon-not-duration:
    when: predictHorizon && !matches(predictHorizon, '^[-+]?(0|((\d+\.?\d*|\.\d+)([^\d.]{0,2}s|[mhdw]))+)$')
    at: predictHorizon
    invalid: "`predictHorizon` is not a duration"
    help: write a number and a unit (`s`, `m`, `h`, `d` or `w`), such as `2h`
  window-not-duration:
    when: historyTimeWindow && !matches(historyTimeWindow, '^[-+]?(0|((\d+\.?\d*|\.\d+)([^\d.]{0,2}s|[mhdw]))+)$')
    at: historyTimeWindow
    invalid: "`historyTimeWindow` is not a duration"
    help: write a number and a unit (`s`, `m`, `h`, `d` or `w`), such as `7d`
  step-not-duration:
    when: queryStep && !matches(queryStep, '^[-+]?(0|((\d+\.?\d*|\.\d+)([^\d.]{0,2}s|[mhdw]))+)$')
    at: queryStep
    invalid: "`queryStep` is not a duration"
    help: write a number and a unit (`s`, `m`, `h`, `d` or `w`), such as `2m`
  no-threshold: { when: "!formula", require: [threshold], because: no `scalingModifiers` formula sets the target }
  threshold-zero:
    since: "2.16"
    when: threshold && threshold == 0 && !formula
    at: threshold
    invalid: "`threshold` is 0"
    help: set the target for one replica, above 0
