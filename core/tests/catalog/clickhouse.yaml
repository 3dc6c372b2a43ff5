valid:
  metadata: { host: clickhouse.analytics, query: SELECT count() FROM jobs, targetQueryValue: "10" }
cases:
  - { metadata: { host: null }, expect: [no-server] }
  - { metadata: { host: null }, env: { connectionString: "clickhouse://db:9000/shop" } }
  - { metadata: { host: "tcp://db" }, expect: [host-with-scheme] }
  - { metadata: { host: "db:9000" }, expect: [host-with-port] }
  - { metadata: { host: "fd00::1" } }
  - { metadata: { targetQueryValue: "0" }, expect: [target-zero] }
  - { formula: true, metadata: { targetQueryValue: "0" } }
  - { formula: true, metadata: { targetQueryValue: null }, expect: [missing targetQueryValue] }
  - { auth: { tls: enable }, expect: [invalid tls] }
  - { auth: { tls: "true", cert: c }, expect: [cert-without-key] }
  - { auth: { cert: c } }
