valid:
  metadata: { anything: goes }
cases:
  - { metricType: Utilization }
