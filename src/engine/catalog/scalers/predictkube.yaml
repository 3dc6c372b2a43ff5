summary: PredictKube's forecast of a Prometheus query.
since: "2.6"
before: { "2.16": { parser: keyed } }
include:
  - { fragment: http-auth, since: "2.16" }
  - { fragment: http-auth-plain, until: "2.15" }
parameters:
  prometheusAddress: { type: absolute-url, required: true, address: true }
  query: { required: true, before: { "2.16": { parser: plain } } }
  predictHorizon: { type: day-duration, required: true }
  historyTimeWindow: { type: day-duration, required: true }
  queryStep: { type: day-duration, required: true }
  threshold: { type: float }
  activationThreshold: { type: float, since: "2.8" }
  apiKey: { from: [auth], type: jwt, required: true, credential: true }
conditions:
  no-threshold: { when: "!formula", require: [threshold], because: no `scalingModifiers` formula sets the target }
  threshold-zero:
    since: "2.16"
    when: threshold && threshold == 0 && !formula
    at: threshold
    invalid: "`threshold` is 0"
    help: set the target for one replica, above 0
