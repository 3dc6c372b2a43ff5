valid:
  metadata: { dbName: shop, collection: orders, query: '{"state":"new"}', queryValue: "20", host: mongo.db, port: "27017" }
  auth: { username: keda, password: p }
cases:
  - { metadata: { host: null }, expect: [no-server] }
  - { metadata: { host: null, port: null }, auth: { username: null, password: null, connectionString: "mongodb://a.db:1,b.db:2/" } }
  - { auth: { password: null }, expect: [host-needs-login] }
  - { metadata: { port: null }, expect: [host-needs-port] }
  - { metadata: { port: null, scheme: mongodb+srv } }
  - { metadata: { scheme: https }, expect: [invalid scheme] }
  - { metadata: { queryValue: "2.5" } }
  - { version: "2.16", metadata: { queryValue: "2.5" }, expect: [invalid queryValue] }
  - { auth: { tls: enable }, expect: [tls-without-certificates] }
  - { auth: { tls: enable, key: k }, expect: [key-without-cert] }
  - { auth: { connectionString: "https://mongo.db" }, expect: [connection-string-scheme] }
  - { auth: { connectionString: "mongodb://a.db:27017,b.db/shop" } }
  - { metadata: { port: default }, expect: [invalid port] }
  - { version: "2.15", auth: { password: "p\n" }, expect: [password-line-break] }
