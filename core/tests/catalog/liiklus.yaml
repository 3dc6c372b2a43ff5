valid:
  metadata: { address: "liiklus.streams:6565", topic: clicks, group: counters }
cases:
  - { metadata: { address: null, topic: null, group: null }, expect: [missing address, missing topic, missing group] }
  - { metadata: { groupVersion: "-1" }, expect: [invalid groupVersion] }
  - { version: "2.16", metadata: { lagThreshold: "" }, expect: [invalid lagThreshold] }
  - { version: "2.16", metadata: { address: "liiklus.streams:6565\n" }, expect: [address-line-break] }
