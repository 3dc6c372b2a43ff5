summary: A Dynatrace metric, or the result of a DQL query.
since: "2.15"
parameters:
  host: { from: [metadata, auth], required: true, http: true }
  token: { from: [auth], required: true, credential: true }
  threshold: { target: true, type: float, required: true }
  activationThreshold: { type: float }
  metricSelector: { before: { "2.19": { required: true } } }
  from: {}
  query: { since: "2.19" }
  queryTimeoutSeconds: { type: int, default: 10, since: "2.19" }
  queryPollingWait: { type: duration, default: 1s, since: "2.19" }
  queryPollingTries: { type: int, default: 5, since: "2.19" }
conditions:
  no-query:
    since: "2.19"
    when: "!metricSelector && !query"
    at: [metricSelector, query]
    missing: the trigger does not say what to ask Dynatrace for
    help: set `metricSelector` for a metric, or `query` for DQL
  two-queries:
    when: metricSelector && query
    at: query
    conflict: "`metricSelector` and `query` are both set"
    help: keep one of them
  from-with-query:
    when: query && from && !metricSelector
    at: from
    conflict: "`from` works only with `metricSelector`"
    help: remove `from`, and put the time range in the DQL `query`
