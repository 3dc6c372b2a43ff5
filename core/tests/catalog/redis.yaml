valid:
  metadata: { address: "redis.cache:6379", listName: thumbnails }
cases:
  - { metadata: { listName: null, listLength: "2.5" }, expect: [missing listName, invalid listLength] }
  - { metadata: { address: null, host: redis.cache }, expect: [no-address] }
  - { metadata: { address: null, host: redis.cache }, auth: { port: "6379" } }
  - { metadata: { address: null, host: "a.cache,b.cache", port: "6379" }, expect: [host-port-counts] }
  - { metadata: { address: null, addresses: "redis.cache:6379" } }
  - { version: "2.15", metadata: { address: null, addresses: "redis.cache:6379" }, expect: [no-address] }
  - { metadata: { enableTLS: enable }, expect: [invalid enableTLS] }
  - { metadata: { enableTLS: "false" }, auth: { tls: enable }, expect: [tls-twice] }
  - { version: "2.15", metadata: { enableTLS: "false" }, auth: { tls: enable } }
  - { auth: { tls: enable, cert: c } }
  - { version: "2.15", auth: { tls: enable, cert: c }, expect: [cert-without-key] }
  - { version: "2.15", metadata: { address: null, addressFromEnv: UNSET }, expect: [address-variable-empty] }
  - { metadata: { address: "redis://redis:6379" }, expect: [address-with-scheme] }
