valid:
  metadata: { host: "https://shop.dynatrace.example", metricSelector: shop.carts, threshold: "40" }
  auth: { token: opensesame }
cases:
  - { auth: { token: null }, expect: [missing token] }
  - { metadata: { metricSelector: null }, expect: [no-query] }
  - { metadata: { query: fetch logs }, expect: [two-queries] }
  - { metadata: { metricSelector: null, query: fetch logs, from: now-1h }, expect: [from-with-query] }
  - { version: "2.18", metadata: { metricSelector: null, query: fetch logs }, expect: [missing metricSelector] }
