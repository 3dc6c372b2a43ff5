valid:
  metadata: { host: couchdb.db, port: "5984", dbName: shop, query: '{"selector": {}}', queryValue: "50" }
  auth: { username: keda, password: opensesame }
cases:
  - { metadata: { host: null }, expect: [server] }
  - { metadata: { dbName: null }, expect: [missing dbName] }
  - { metadata: { host: null, dbName: null }, auth: { connectionString: "http://couchdb.db:5984" } }
  - { metadata: { port: http }, expect: [port-number] }
  - { metadata: { queryValue: null }, expect: [no-target] }
  - { metadata: { query: null }, expect: [no-query] }
  - { version: "2.15", metadata: { query: null }, expect: [missing query] }
  - { metadata: { host: "http://couchdb.db" }, expect: [host-name] }
  - { version: "2.15", auth: { connectionString: "http://couchdb.db:5984\n" }, expect: [line-break] }
  - { metadata: { port: /couchdb } }
