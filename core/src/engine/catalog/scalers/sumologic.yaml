summary: The result of a Sumo Logic log or metrics query.
since: "2.18"
parameters:
  host: { required: true, http: true }
  accessID: { from: [auth], required: true }
  accessKey: { from: [auth], required: true, credential: true }
  unsafeSsl: { type: bool }
  queryType: { values: [logs, metrics], required: true }
  query: {}
  queries: { from: ["metadata.query.*"], parser: keyed }
  resultQueryRowID: {}
  resultField: {}
  quantization: { type: duration }
  rollup: { values: [Avg, Sum, Count, Min, Max], default: Avg }
  queryAggregator: { values: [Latest, Avg, Sum, Count, Min, Max], default: Avg }
  timerange: { type: duration, required: true }
  timezone: { default: UTC }
  logsPollingInterval: { type: duration }
  maxRetries: { type: int }
  threshold: { target: true, type: float, required: true }
  activationThreshold: { type: float }
let:
  logs: queryType == 'logs'
  metrics: queryType == 'metrics'
conditions:
  log-search: { when: logs, require: [query, resultField], because: "`queryType` is `logs`" }
  empty-row:
    when: (queries && queries == '') || written(query.)
    at: queries
    invalid: a `query.<row>` key has no query, or no row name
    help: 'write each as `query.A: <query>`, and remove those that are empty'
  logs-with-rows:
    when: logs && queries
    at: queryType
    conflict: "`query.<row>` keys are for metrics, and `queryType` is `logs`"
    help: write the search as one `query`
  no-metrics-query:
    when: metrics && !query && !queries
    at: query
    missing: the trigger has no query
    help: set `query`, or several `query.<row>` keys with `resultQueryRowID`
  query-and-rows:
    when: metrics && query && queries
    at: query
    conflict: "`query` cannot be used together with `query.<row>` keys"
    help: remove `query`, or make it a row such as `query.A`
  rows-need-result:
    when: metrics && queries && !query
    require: [resultQueryRowID]
    because: there are `query.<row>` keys
  unknown-result-row:
    when: metrics && queries && resultQueryRowID && !has(queries, resultQueryRowID)
    at: resultQueryRowID
    invalid: "`resultQueryRowID` names no `query.<row>` key"
    help: write the row's name alone, as `B` for `query.B`
  metrics-quantization: { when: metrics, require: [quantization], because: "`queryType` is `metrics`" }
  quantization-zero:
    when: metrics && quantization && quantization == 0
    at: quantization
    invalid: "`quantization` is 0"
    help: set the width of a time bucket, such as `1m`
