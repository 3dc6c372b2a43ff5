valid:
  metricType: Utilization
  metadata: { value: "60" }
cases:
  - { metricType: AverageValue, metadata: { value: 500m } }
  - { metadata: { value: null }, expect: [missing value] }
  - { metadata: { value: 60% }, expect: [utilization-not-whole] }
  - { metricType: AverageValue, metadata: { value: half }, expect: [average-not-quantity] }
  - { metricType: "", expect: [no-metric-type] }
  - { metricType: Value, expect: [metricType] }
  - { metricType: "", metadata: { type: Utilization }, expect: [removed type] }
  - { version: "2.17", metricType: "", metadata: { type: Utilization }, expect: [deprecated type] }
  - { version: "2.15", metadata: { type: Utilization }, expect: [deprecated type, two-metric-types] }
  - { metadata: { value: "0" }, expect: [no-positive-target] }
  - { metricType: AverageValue, metadata: { value: "0.5" } }
