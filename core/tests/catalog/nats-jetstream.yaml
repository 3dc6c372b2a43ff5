valid:
  metadata: { natsServerMonitoringEndpoint: "nats.bus:8222", account: $G, stream: orders, consumer: packer }
cases:
  - { metadata: { consumer: null, useHttps: "yes" }, expect: [missing consumer, invalid useHttps] }
  - { metadata: { account: null }, expect: [no-account] }
  - { metadata: { account: null }, auth: { accountID: AB12 } }
  - { version: "2.16", metadata: { account: null }, expect: [missing account] }
  - { metadata: { natsServerMonitoringEndpoint: "http://nats.bus:8222" }, expect: [endpoint-with-scheme] }
