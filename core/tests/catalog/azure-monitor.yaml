valid:
  identity: azure-workload
  metadata:
    tenantId: example.com
    subscriptionId: main
    resourceGroupName: shop
    resourceURI: Microsoft.Cache/redis/carts
    metricName: connectedclients
    metricAggregationType: Maximum
    targetValue: "200"
cases:
  - { metadata: { targetValue: "0" }, expect: [zero-target] }
  - { metadata: { targetValue: "0" }, formula: true }
  - { metadata: { resourceURI: /providers/Microsoft.Cache/redis/carts }, expect: [resource-uri] }
  - { metadata: { metricAggregationInterval: "0:5" }, expect: [interval] }
  - { metadata: { metricAggregationType: maximum }, expect: [invalid metricAggregationType] }
  - { version: "2.14", metadata: { metricAggregationType: maximum, cloud: AzureGermanCloud } }
  - { metadata: { cloud: AzureGermanCloud }, expect: [invalid cloud] }
  - { metadata: { cloud: Private }, expect: [private-endpoint] }
