valid:
  metadata: { queueName: orders }
  auth: { connection: "AccountName=shop;AccountKey=eA==" }
cases:
  - { auth: { connection: null }, expect: [azure-storage-connection] }
  - { identity: azure-workload, expect: [azure-storage-account] }
  - { identity: azure-workload, metadata: { accountName: shop } }
  - { identity: gcp, expect: [azure-foreign-identity] }
  - { metadata: { cloud: azurechinacloud } }
  - { metadata: { cloud: China }, expect: [invalid cloud] }
  - { metadata: { cloud: Private }, expect: [azure-private-suffix] }
  - { metadata: { queueLengthStrategy: visibleOnly }, expect: [invalid queueLengthStrategy] }
  - { version: "2.15", metadata: { queueLengthStrategy: visibleOnly } }
  - { auth: { connection: UseDevelopmentStorage=true }, expect: [azure-storage-string] }
  - { auth: { connection: "QueueEndpoint=https://shop.example;SharedAccessSignature=sv=1" } }
