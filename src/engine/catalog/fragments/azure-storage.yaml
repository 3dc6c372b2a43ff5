include: [azure-identity, azure-endpoint-suffix]
parameters:
  accountName: { parser: trimmed }
  useAAdPodIdentity: { until: "2.14" }
conditions:
  azure-storage-connection:
    when: noIdentity && useAAdPodIdentity != 'true'
    require: [connection]
    because: the trigger has no `azure-workload` identity
  azure-storage-account:
    when: azureIdentity
    require: [accountName]
    because: the trigger signs in with a pod identity
