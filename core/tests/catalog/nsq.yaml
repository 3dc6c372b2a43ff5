valid:
  metadata: { nsqLookupdHTTPAddresses: "lookupd.bus:4161", topic: mail, channel: sender }
cases:
  - { metadata: { channel: null }, expect: [missing channel] }
  - { metadata: { channel: null }, env: { channel: sender } }
  - { metadata: { depthThreshold: "0", activationDepthThreshold: "-1" }, expect: [invalid depthThreshold, invalid activationDepthThreshold] }
