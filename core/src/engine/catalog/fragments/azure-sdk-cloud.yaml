# The clouds that the Azure SDK names, which are fewer than those of `azure-cloud`.
parameters:
  cloud:
    values: [AzurePublicCloud, AzureUSGovernmentCloud, AzureChinaCloud, Private]
    ignoreCase: true
    before: { "2.17": { parser: keyed } }
