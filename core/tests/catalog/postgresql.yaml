valid:
  metadata: { host: pg.db, port: "5432", userName: keda, dbName: shop, sslmode: require, query: SELECT count(*) FROM jobs, targetQueryValue: "4" }
cases:
  - { metadata: { host: null }, expect: [no-server] }
  - { metadata: { host: null, sslmode: null }, auth: { connection: "postgres://keda@pg.db/shop" } }
  - { metadata: { sslmode: null }, expect: [host-needs-rest] }
  - { metadata: { targetQueryValue: null }, expect: [no-target] }
  - { metadata: { targetQueryValue: "0" }, expect: [target-zero] }
  - { metadata: { targetQueryValue: "0" }, formula: true }
  - { metadata: { port: "70000", sslmode: "true" }, expect: [invalid port, invalid sslmode] }
  - { auth: { connection: "pg.db:5432" }, expect: [connection-form] }
  - { identity: aws, expect: [unsupported-identity] }
  - { auth: { connection: "postgresql://u:p@db/shop?schema=public" }, expect: [foreign-options] }
  - { auth: { connection: "Host=db;Username=u;Password=p" }, expect: [foreign-options] }
  - { auth: { connection: "postgresql://u:p@db/shop?sslmode=require&search_path=a&application_name=keda" } }
  - { auth: { connection: "postgresql+asyncpg://u:p@db/shop?sslmode=require" }, expect: [foreign-scheme] }
