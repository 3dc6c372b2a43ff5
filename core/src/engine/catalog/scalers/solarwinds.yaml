summary: A metric in SolarWinds Observability.
since: "2.18"
parameters:
  host: { type: request-uri, required: true, http: true }
  apiToken: { from: [auth], credential: true }
  metricName: { required: true }
  aggregation: { values: [COUNT, MIN, MAX, AVG, SUM, LAST], required: true }
  intervalS: { type: int, required: true }
  filter: {}
  targetValue: { target: true, type: float, required: true }
  activationValue: { type: float }
