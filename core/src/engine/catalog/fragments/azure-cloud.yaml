# The clouds that KEDA's own table names. A scaler that reads `cloud` only sometimes replaces `readsCloud`.
parameters:
  cloud:
    parser: plain
    ignoreCase: true
    values:
      - AzurePublicCloud
      - AzureCloud
      - AzureUSGovernmentCloud
      - AzureUSGovernment
      - AzureChinaCloud
      - AzureGermanCloud
      - AzureStackCloud
      - Private
    when: readsCloud
let:
  readsCloud: metadata.cloud
  privateCloud: cloud == 'Private'
