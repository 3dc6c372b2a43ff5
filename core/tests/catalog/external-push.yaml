valid:
  metadata: { scalerAddress: "scaler.shop:9090", anything: goes }
cases:
  - { metadata: { scalerAddress: "" }, expect: [missing scalerAddress] }
  - { metricType: Utilization, expect: [metricType] }
