valid:
  metadata:
    applicationInsightsId: shop
    tenantId: example.com
    metricId: requests/count
    metricAggregationTimespan: "0:5"
    metricAggregationType: sum
    targetValue: "500"
  auth: { activeDirectoryClientId: keda, activeDirectoryClientPassword: opensesame }
cases:
  - { metadata: { targetValue: "0" }, expect: [no-target] }
  - { version: "2.19", metadata: { targetValue: "0" }, expect: [unusable targetValue] }
  - { metadata: { metricAggregationTimespan: 5m }, expect: [timespan] }
  - { metadata: { metricId: null }, env: { metricId: requests/count }, expect: [missing metricId] }
  - { version: "2.19", metadata: { metricId: null }, env: { metricId: requests/count } }
  - { metadata: { cloud: private }, expect: [private-resource, azure-private-directory] }
  - { metadata: { cloud: AzureGermanCloud }, expect: [invalid cloud] }
  - { metadata: { tenantId: my tenant }, expect: [azure-tenant-id] }
  - { auth: { activeDirectoryClientPassword: null }, expect: [azure-client-password] }
  - { auth: { activeDirectoryClientPassword: null }, identity: azure-workload }
