summary: The value that an Elastic machine learning job forecasts.
since: "2.20"
include: [elastic-connection]
parameters:
  jobID: { required: true }
  targetValue: { type: float, required: true, above: 0 }
  activationTargetValue: { type: float }
  lookAhead: { type: duration, default: 10m, above: 0 }
  index: { default: "*" }
  partitionFieldValue: {}
  byFieldValue: {}
metrics:
  - { target: targetValue }
conditions:
  login-without-addresses:
    when: selfHosted && !elasticCloud
    require: [addresses]
    because: "`username` or `password` is given"
