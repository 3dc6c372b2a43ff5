valid:
  metadata: { query: "avg:shop.carts{stage:live}", queryValue: "40" }
  auth: { apiKey: opensesame, appKey: opensesame }
cases:
  - { auth: { appKey: null }, expect: [api] }
  - { metadata: { queryValue: null }, expect: [no-target] }
  - { metadata: { queryValue: null, targetValue: "40" } }
  - { version: "2.14", metadata: { queryValue: null, targetValue: "40" }, expect: [no-target] }
  - { metadata: { query: "avg:shop.carts" }, expect: [query-scope] }
  - { metadata: { age: "-60" }, expect: [invalid age] }
  - { metadata: { queryAggregator: Max }, expect: [invalid queryAggregator] }
  - { version: "2.17", metadata: { queryAggregator: Max } }
  - { metadata: { type: global }, expect: [deprecated type] }
  - { metadata: { type: global }, metricType: Value, expect: [deprecated type, two-metric-types] }
  - { auth: { authMode: bearer }, expect: [bearer-token] }
  - { version: "2.17", auth: { authMode: bearer } }
  - metadata: { useClusterAgentProxy: "true", datadogMetricName: carts, datadogMetricNamespace: shop }
    auth: { datadogNamespace: datadog }
    expect: [agent]
  - metadata: { useClusterAgentProxy: "true", datadogMetricName: carts, datadogMetricNamespace: shop }
    auth: { datadogNamespace: datadog, datadogMetricsService: cluster-agent, apiKey: null }
  - version: "2.17"
    metadata: { useClusterAgentProxy: "true", datadogMetricName: carts, datadogMetricNamespace: shop }
    auth: { datadogNamespace: datadog, datadogMetricsService: cluster-agent }
    expect: [agent-target]
  - { version: "2.17", auth: { datadogSite: app.datadoghq.com }, expect: [invalid datadogSite] }
  - { metadata: { metricUnavailableValue: "null" } }
  - { version: "2.17", auth: { apiKey: "opensesame\n" }, expect: [line-break] }
  - { metadata: { age: "59" }, expect: [short-window] }
  - { metadata: { age: "60" } }
