valid:
  identity: aws
  metadata:
    awsRegion: eu-north-1
    namespace: Shop
    metricName: OpenCarts
    dimensionName: Stage
    dimensionValue: live
    targetMetricValue: "40"
    minMetricValue: "0"
cases:
  - { metadata: { metricName: null }, expect: [metric] }
  - { metadata: { metricName: null, metricUnit: Carts, expression: SELECT MAX(OpenCarts) FROM Shop } }
  - { metadata: { metricUnit: Carts }, expect: [invalid metricUnit] }
  - { metadata: { minMetricValue: null }, expect: [missing minMetricValue] }
  - { metadata: { dimensionName: Stage;Zone }, expect: [dimension-count] }
  - { version: "2.15", metadata: { dimensionName: Stage;Zone } }
  - { metadata: { metricStatPeriod: "30" } }
  - { metadata: { metricStatPeriod: "90" }, expect: [period] }
  - { metadata: { metricStatPeriod: "0" }, expect: [invalid metricStatPeriod] }
  - { metadata: { metricStatPeriod: "120" }, expect: [collection-time] }
  - { metadata: { metricStatPeriod: "120", metricCollectionTime: "360" } }
  - { metadata: { metricStat: p99 } }
  - { version: "2.17", metadata: { metricStat: p99 }, expect: [invalid metricStat] }
