valid:
  metadata: { addresses: "sentinel.cache:26379", sentinelMaster: main, listName: thumbnails }
cases:
  - { metadata: { sentinelMaster: null }, expect: [no-master] }
  - { metadata: { addresses: null }, expect: [no-addresses] }
  - { metadata: { databaseIndex: first }, expect: [invalid databaseIndex] }
