valid:
  metadata:
    clusterIPAddress: "cassandra.db:9042"
    keyspace: shop
    query: SELECT COUNT(*) FROM orders
    targetQueryValue: "50"
    username: keda
  auth: { password: opensesame }
cases:
  - { metadata: { clusterIPAddress: cassandra.db }, expect: [no-port] }
  - { metadata: { clusterIPAddress: cassandra.db, port: "9042" } }
  - { metadata: { consistency: LOCAL_QUORUM } }
  - { metadata: { consistency: LocalQuorum }, expect: [invalid consistency] }
  - { auth: { tls: enable, cert: certificate }, expect: [client-certificate] }
  - { auth: { tls: "true" }, expect: [invalid tls] }
  - { version: "2.14", auth: { tls: "true" } }
