valid:
  metadata: { host: mysql.db, port: "3306", dbName: shop, query: SELECT COUNT(*) FROM jobs, queryValue: "6" }
  auth: { username: keda, password: p }
cases:
  - { metadata: { query: null, queryValue: six }, expect: [missing query, invalid queryValue] }
  - { metadata: { port: null }, expect: [incomplete-address] }
  - { version: "2.14", metadata: { port: null }, expect: [host-needs-rest] }
  - { version: "2.14", metadata: { host: null }, expect: [no-server] }
  - { auth: { connectionString: "mysql.db:3306" }, expect: [connection-string-form] }
  - { auth: { connectionString: "mysql://u:p@db:3306/shop" }, expect: [foreign-options] }
  - { auth: { connectionString: "mysql:p@tcp(db:3306)/shop?tls=true&parseTime=true" } }
