summary: A fixed metric, which KEDA uses in its own tests.
since: "2.8"
open: true
metricTypes: []
