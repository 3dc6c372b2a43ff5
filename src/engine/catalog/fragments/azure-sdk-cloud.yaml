parameters:
  cloud:
    values: [AzurePublicCloud, AzureUSGovernmentCloud, AzureChinaCloud, Private]
    ignoreCase: true
    before: { "2.17": { parser: keyed } }
