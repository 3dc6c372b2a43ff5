valid:
  metadata: { host: "https://api.sumologic.example", queryType: metrics, query: metric=jobs, quantization: 30s, timerange: 10m, threshold: "7" }
  auth: { accessID: i, accessKey: k }
cases:
  - { metadata: { timerange: 1d, rollup: avg }, expect: [invalid timerange, invalid rollup] }
  - { metadata: { quantization: null }, expect: [metrics-quantization] }
  - { metadata: { quantization: 0s }, expect: [quantization-zero] }
  - { metadata: { query: null }, expect: [no-metrics-query] }
  - { metadata: { query: null, query.X: metric=jobs, query.Y: "#X * 2", resultQueryRowID: "Y" } }
  - { metadata: { query: null, query.X: metric=jobs }, expect: [rows-need-result] }
  - { metadata: { query: null, query.X: metric=jobs, resultQueryRowID: Z }, expect: [unknown-result-row] }
  - { metadata: { query.X: metric=jobs }, expect: [query-and-rows] }
  - { metadata: { queryType: logs }, expect: [log-search] }
  - { metadata: { queryType: logs, resultField: _count, query.X: error }, expect: [logs-with-rows] }
  - { metadata: { query: null, query.X: "", resultQueryRowID: X }, expect: [empty-row] }
