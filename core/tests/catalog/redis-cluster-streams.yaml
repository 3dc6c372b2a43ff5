valid:
  metadata: { addresses: "a.cache:6379,b.cache:6379", stream: clicks }
cases:
  - { metadata: { addresses: null, stream: null }, expect: [no-addresses, missing stream] }
  - { auth: { tls: "true" }, expect: [invalid tls] }
