valid:
  metadata: { host: sql.db, query: SELECT COUNT(*) FROM jobs, targetValue: "6" }
cases:
  - { metadata: { host: null }, expect: [no-server] }
  - { metadata: { host: null }, env: { connectionString: "sqlserver://sql.db" } }
  - { metadata: { port: default }, expect: [invalid port] }
  - { metadata: { targetValue: "0" }, expect: [target-zero] }
  - { identity: azure-workload }
  - { identity: gcp, expect: [unsupported-identity] }
  - { version: "2.19", identity: gcp }
  - { metadata: { host: "sqlserver://sql.db" }, expect: [host-not-a-name] }
  - { metadata: { host: 'sql.db\EXPRESS' }, expect: [host-not-a-name] }
  - { auth: { host: "sql.db\n" } }
  - { version: "2.17", auth: { host: "sql.db\n" }, expect: [host-not-a-name] }
  - { auth: { connectionString: "jdbc:sqlserver://db;user=u" }, expect: [foreign-options] }
