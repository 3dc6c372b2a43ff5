valid:
  metadata: { host: "https://mq.bank:9443/ibmmq/rest/v2/admin/action/qmgr/PAY/mqsc", queueName: PAY.IN }
  auth: { username: keda, password: p }
cases:
  - { metadata: { host: mq.bank }, expect: [invalid host] }
  - { metadata: { queueName: null, queueNames: "PAY.IN,PAY.OUT", operation: sum } }
  - { metadata: { operation: min }, expect: [invalid operation] }
  - { auth: { password: null }, expect: [missing password] }
  - { auth: { cert: c }, expect: [cert-without-key] }
  - { version: "2.15", expect: [missing queueManager] }
  - { version: "2.15", metadata: { queueManager: PAY, tls: "true" } }
  - { version: "2.17", metadata: { tls: "true", unsafeSsl: "true" }, expect: [deprecated tls, tls-and-unsafe-ssl] }
  - { metadata: { tls: "false" }, expect: [removed tls] }
