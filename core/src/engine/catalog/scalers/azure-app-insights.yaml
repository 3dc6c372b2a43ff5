summary: An Azure Application Insights metric.
since: "2.6"
before: { "2.20": { parser: deferred } }
include:
  - azure-identity
  - azure-client-password
  - azure-active-directory
  - { fragment: azure-tenant, since: "2.19" }
parameters:
  applicationInsightsId:
    from: [metadata, auth, env]
    required: true
    before: { "2.20": { from: [auth, metadata, env] } }
  tenantId:
    from: [metadata, auth, env]
    required: true
    before: { "2.20": { from: [auth, metadata, env] } }
  activeDirectoryClientId:
    from: [metadata, auth, env]
    before: { "2.20": { from: [auth, metadata, env], parser: plain } }
  activeDirectoryClientPassword:
    from: [auth, env]
    credential: true
    before: { "2.20": { parser: plain } }
  metricId: { required: true, before: { "2.20": { from: [metadata, env] } } }
  metricAggregationTimespan: { required: true, before: { "2.20": { from: [metadata, env] } } }
  metricAggregationType: { required: true, before: { "2.20": { from: [metadata, env] } } }
  metricFilter: {}
  targetValue: { target: true, type: float, before: { "2.20": { from: [metadata, env], required: true } } }
  activationTargetValue: { type: float, since: "2.8", before: { "2.20": { from: [metadata, env] } } }
  ignoreNullValues: { type: bool, since: "2.10" }
  cloud:
    since: "2.7"
    parser: plain
    values: [AzurePublicCloud, AzureUSGovernmentCloud, AzureChinaCloud, Private]
    ignoreCase: true
    before: { "2.20": { parser: keyed } }
  appInsightsResourceURL: { since: "2.7" }
conditions:
  no-target:
    since: "2.20"
    when: targetValue == 0 && !formula
    at: targetValue
    missing: "`targetValue` is missing or 0"
    help: set `targetValue` to the value of the metric that one replica should handle
  timespan:
    when: metricAggregationTimespan && !matches(metricAggregationTimespan, '^[^:]*:[^:]*$')
    at: metricAggregationTimespan
    invalid: "`metricAggregationTimespan` is not of the form `hh:mm`"
    help: 'write hours and minutes, such as "0:5"'
  private-resource:
    when: cloud == 'Private'
    require: [appInsightsResourceURL]
    because: "`cloud` is `Private`"
