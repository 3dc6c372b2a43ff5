valid:
  metadata: { hosts: "a.cache, b.cache", ports: "6379, 6380", listName: thumbnails }
cases:
  - { metadata: { ports: null }, expect: [no-addresses] }
  - { metadata: { ports: "6379" }, expect: [hosts-ports-counts] }
  - { metadata: { hosts: null, ports: null }, env: { addresses: "a.cache:6379,b.cache:6379" } }
  - { metadata: { ports: "6379", addresses: "a.cache:6379" }, expect: [hosts-ports-counts] }
  - { version: "2.15", metadata: { ports: "6379", addresses: "a.cache:6379" } }
