summary: A Datadog metric, from Datadog's API or through its Cluster Agent.
since: "2.6"
before: { "2.18": { parser: keyed } }
include: [{ fragment: shared-auth-keys, since: "2.21" }]
parameters:
  useClusterAgentProxy: { type: bool, since: "2.15" }
  targetValue:
    target: true
    aliases: [queryValue]
    type: float
    default: -1
    before: { "2.15": { from: [metadata.queryValue], aliases: null } }
  metricUnavailableValue:
    type: float
    since: "2.7"
    # Read as JSON, `null` leaves it unset.
    when: metadata.metricUnavailableValue != 'null' || before(2.18)
  timeout: { type: duration, since: "2.18" }
  hpaMetricName: { since: "2.18" }
  type: { parser: keyed, values: [average, global], ignoreCase: true }

  query: {}
  queryAggregator:
    values: [average, max]
    since: "2.8"
    when: readsApi
    before: { "2.18": { parser: plain, ignoreCase: true } }
  activationQueryValue: { type: float, since: "2.8", when: readsApi }
  age: { type: int, default: 90, min: 0, when: readsApi }
  timeWindowOffset: { type: int, min: 0, since: "2.8", when: readsApi }
  lastAvailablePointOffset: { type: int, min: 0, since: "2.8", when: readsApi }
  apiKey: { from: [auth], credential: true }
  appKey: { from: [auth], credential: true }
  datadogSite:
    from: [auth]
    default: datadoghq.com
    before:
      "2.18":
        parser: plain
        when: "!agent"
        values: [datadoghq.com, us3.datadoghq.com, us5.datadoghq.com, datadoghq.eu, ddog-gov.com]

  datadogMetricName: { since: "2.15" }
  datadogMetricNamespace: { since: "2.15" }
  activationTargetValue: { type: float, since: "2.15", when: readsAgent }
  datadogNamespace: { from: [auth], since: "2.15" }
  datadogMetricsService: { from: [auth], since: "2.15" }
  datadogMetricsServicePort: { from: [auth], type: int, default: 8443, since: "2.15", when: readsAgent }
  unsafeSsl: { from: [auth], type: bool, since: "2.15", when: readsAgent }
  authMode: { from: [auth], values: [bearer], since: "2.15", when: readsAgent, before: { "2.18": { parser: keyed-trimmed } } }
  token: { from: [auth], credential: true, since: "2.15", before: { "2.18": { parser: plain } } }
let:
  agent: useClusterAgentProxy == true
  # Since 2.18 the parameters of both modes are parsed, whichever is in use.
  readsApi: "!agent || !before(2.18)"
  readsAgent: agent || !before(2.18)
metrics:
  - { when: useClusterAgentProxy == true, activation: activationTargetValue }
  - { activation: activationQueryValue }
conditions:
  api:
    when: "!agent"
    require: [query, apiKey, appKey]
    because: the trigger queries Datadog's API, not the Cluster Agent
  agent:
    when: agent
    require: [datadogMetricName, datadogMetricNamespace, datadogNamespace, datadogMetricsService]
    because: "`useClusterAgentProxy` is true"
  bearer-token:
    when: readsAgent && authMode == 'bearer' && !bearerToken
    require: [token]
    because: "`authMode` is `bearer`"
  no-target:
    when: "!formula && (!targetValue || (targetValue == -1 && !before(2.18)))"
    at: targetValue
    missing: the trigger has no target
    help: set `queryValue` to the value of the metric that one replica should handle
  agent-target:
    until: "2.17"
    when: agent && !formula && metadata.queryValue && !metadata.targetValue
    at: targetValue
    missing: with `useClusterAgentProxy`, this KEDA does not read `queryValue`
    help: rename it to `targetValue`
  query-scope:
    when: readsApi && query && !matches(query, '\{.*\}')
    at: query
    invalid: "`query` has no scope in braces"
    help: add one after the metric's name, such as `avg:queue.depth{service:orders}`, or `{*}` for all
  two-metric-types:
    when: type && metricType != ''
    at: type
    conflict: "`metadata.type` and `metricType` are both set"
    help: remove `metadata.type`
  line-break:
    when: newline(apiKey) && !agent
    at: apiKey
    invalid: "`apiKey` starts or ends with a line break, which this KEDA does not remove"
    help: store the value without one; `echo` adds it unless given `-n`
  short-window:
    when: "!agent && age > 0 && age < 60"
    at: age
    advice: "`age` is under a minute, and Datadog often has no point so recent, so polls give no metric"
    help: set it to 60 or more, or remove it for the default of 90
retired:
  metadata.type:
    deprecated: "2.7"
    instead: >-
      remove it, and set the trigger's `metricType`: `AverageValue` for `average`, `Value` for
      `global`. KEDA 2.18 and later treat `global` as `average`, so there `Value` changes scaling
    rewrite: { when: "type == 'average'" }
