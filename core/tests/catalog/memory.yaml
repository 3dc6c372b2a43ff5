valid:
  metricType: AverageValue
  metadata: { value: 256Mi }
cases:
  - { metadata: { value: 256MB }, expect: [average-not-quantity] }
  - { metricType: Utilization, expect: [utilization-not-whole] }
