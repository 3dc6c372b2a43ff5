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
  - { metadata: { prometheusAddress: prometheus, queryStep: "300" }, expect: [address-without-scheme, step-not-duration] }
  - { metadata: { predictHorizon: 1y, historyTimeWindow: 7 days }, expect: [horizon-not-duration, window-not-duration] }
  - { auth: { apiKey: opaque }, expect: [key-not-jwt] }
  - { metadata: { threshold: null }, expect: [no-threshold] }
  - { metadata: { threshold: "0" }, expect: [threshold-zero] }
  - { metadata: { authModes: bearer }, expect: [auth-bearer] }
