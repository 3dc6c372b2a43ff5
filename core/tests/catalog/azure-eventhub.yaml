valid:
  auth:
    connection: "Endpoint=sb://shop.example/;SharedAccessKeyName=keda;SharedAccessKey=x;EntityPath=clicks"
    storageConnection: "AccountName=shop;AccountKey=eA=="
cases:
  - { auth: { storageConnection: shop }, expect: [storage-string] }
  - { auth: { storageConnection: null }, expect: [connections] }
  - { auth: { connection: "Endpoint=sb://shop.example/" }, expect: [no-entity-path] }
  - { version: "2.17", auth: { connection: "Endpoint=sb://shop.example/" }, expect: [hub-name] }
  - { version: "2.17", metadata: { eventHubName: clicks } }
  - { metadata: { eventHubName: clicks } }
  - { version: "2.20", metadata: { eventHubName: clicks }, expect: [hub-name-with-connection] }
  - { metadata: { unprocessedEventThreshold: "0" }, expect: [invalid unprocessedEventThreshold] }
  - { version: "2.19", metadata: { unprocessedEventThreshold: "0" }, expect: [unusable unprocessedEventThreshold] }
  - { metadata: { checkpointStrategy: BlobMetadata }, expect: [checkpoint-strategy] }
  - { identity: azure-workload, metadata: { eventHubName: clicks }, expect: [hub] }
  - identity: azure-workload
    metadata: { eventHubNamespace: shop, eventHubName: clicks }
    auth: { storageConnection: null }
    expect: [no-checkpoint-store]
  - identity: azure-workload
    metadata:
      eventHubNamespace: shop
      eventHubName: clicks
      storageAccountName: shop
      cloud: Private
      endpointSuffix: bus.example
    expect: [private-storage]
  - version: "2.14"
    metadata: { cloud: Private, endpointSuffix: bus.example, activeDirectoryEndpoint: "https://login.example" }
    expect: [private-resource]
  - { metadata: { blobContainer: marks }, expect: [container-without-strategy] }
  - { metadata: { blobContainer: marks, checkpointStrategy: blobMetadata } }
