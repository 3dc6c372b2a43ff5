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
