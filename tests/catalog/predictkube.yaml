valid:
  metadata:
    prometheusAddress: http://prometheus.monitoring:9090
    query: sum(jobs_waiting)
    predictHorizon: 90m
    historyTimeWindow: 2w
    queryStep: 5m
    threshold: "100"
  auth: { apiKey: header.claims.signature }
cases:
  - { metadata: { prometheusAddress: prometheus, queryStep: "300" }, expect: [invalid prometheusAddress, invalid queryStep] }
  - { auth: { apiKey: opaque }, expect: [invalid apiKey] }
  - { metadata: { threshold: null }, expect: [no-threshold] }
  - { metadata: { threshold: "0" }, expect: [threshold-zero] }
  - { metadata: { authModes: bearer }, expect: [auth-bearer] }
