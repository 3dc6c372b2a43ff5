valid:
  identity: azure-workload
  metadata: { accountName: shop, blobContainerName: uploads }
cases:
  - { metadata: { blobContainerName: null }, expect: [missing blobContainerName] }
  - { metadata: { globPattern: "**/[a-f]*.csv" } }
  - { metadata: { globPattern: "**/[a-f*.csv" }, expect: [glob] }
  - { metadata: { recursive: always }, expect: [invalid recursive] }
  - { identity: none, expect: [azure-storage-connection] }
  - { identity: none, auth: { connectionFromEnv: "AccountName=shop;AccountKey=eA==" } }
