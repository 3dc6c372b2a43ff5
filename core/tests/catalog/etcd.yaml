valid:
  metadata: { endpoints: "etcd.db:2379", watchKey: backlog, value: "25" }
cases:
  - { metadata: { watchProgressNotifyInterval: "0" }, expect: [invalid watchProgressNotifyInterval] }
  - { metadata: { value: "0" }, expect: [unusable value] }
  - { version: "2.15", metadata: { value: "0" }, expect: [invalid value] }
  - { auth: { tls: enable } }
  - { auth: { tls: enable, key: opensesame }, expect: [key-without-cert] }
  - { auth: { tls: "on" }, expect: [invalid tls] }
  - { auth: { username: keda }, expect: [login] }
