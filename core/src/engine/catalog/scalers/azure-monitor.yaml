summary: An Azure Monitor metric.
before: { "2.17": { parser: plain } }
include:
  - azure-identity
  - azure-client-password
  - { fragment: azure-tenant, since: "2.15" }
  - { fragment: azure-cloud, until: "2.14" }
  - { fragment: azure-active-directory, until: "2.14" }
  - { fragment: azure-sdk-cloud, since: "2.15" }
parameters:
  tenantId: { required: true }
  subscriptionId: { required: true }
  resourceGroupName: { required: true }
  resourceURI: { required: true }
  metricName: { required: true }
  metricNamespace: { since: "2.4" }
  metricFilter: {}
  metricAggregationInterval: {}
  metricAggregationType:
    required: true
    values: [Average, Total, Minimum, Maximum, Count, None]
    before: { "2.15": { values: null } }
  targetValue: { target: true, type: float, required: true, before: { "2.17": { when: "!formula" } } }
  activationTargetValue: { type: float, since: "2.8" }
  activeDirectoryClientId:
    from: [metadata, env, auth]
    before: { "2.17": { from: [auth, metadata, env] } }
  activeDirectoryClientPassword:
    from: [metadata, env, auth]
    credential: true
    before: { "2.17": { from: [auth, env] } }
  azureResourceManagerEndpoint: {}
conditions:
  zero-target:
    since: "2.17"
    when: targetValue && targetValue == 0 && !formula
    at: targetValue
    invalid: "`targetValue` is 0"
    help: set it to the value of the metric that one replica should handle
  resource-uri:
    when: resourceURI && !matches(resourceURI, '^[^/]*/[^/]*/[^/]*$')
    at: resourceURI
    invalid: "`resourceURI` is not of the form `PROVIDER/TYPE/NAME`"
    help: write only the end of the resource's ID, such as `Microsoft.ServiceBus/namespaces/orders`
  interval:
    when: metricAggregationInterval && !matches(metricAggregationInterval, '^[^:]*:[^:]*:[^:]*$')
    at: metricAggregationInterval
    invalid: "`metricAggregationInterval` is not of the form `hh:mm:ss`"
    help: 'write hours, minutes and seconds, such as "0:5:0"'
  private-endpoint:
    when: cloud == 'Private'
    require: [azureResourceManagerEndpoint]
    because: "`cloud` is `Private`"
