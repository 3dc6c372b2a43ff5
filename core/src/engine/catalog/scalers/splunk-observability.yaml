summary: The result of a SignalFlow program in Splunk Observability Cloud.
since: "2.18"
metricTypes: []
parameters:
  accessToken: { from: [auth], required: true, credential: true }
  realm: { from: [auth], required: true }
  query: { required: true }
  duration: { type: int, required: true }
  queryAggregator:
    values: [avg, min, max, sum, count, latest]
    default: avg
    before: { "2.21": { required: true, values: null, default: null } }
  targetValue: { target: true, type: float, required: true }
  activationTargetValue: { type: float, required: true }
conditions:
  unknown-aggregator:
    until: "2.20"
    when: queryAggregator && !(queryAggregator in ['max', 'min', 'avg'])
    at: queryAggregator
    unusable: "`queryAggregator` is not one that KEDA knows, so every poll will fail"
    help: use `max`, `min` or `avg`
