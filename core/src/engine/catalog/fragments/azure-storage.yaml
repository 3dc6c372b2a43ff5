# How the blob and queue scalers reach a storage account.
include: [azure-identity, azure-endpoint-suffix]
parameters:
  accountName: {}
  # Later releases that still look at this never act on it.
  useAAdPodIdentity: { until: "2.12" }
conditions:
  azure-storage-connection:
    when: noIdentity && useAAdPodIdentity != 'true'
    require: [connection]
    because: the trigger has no `azure-workload` identity
  azure-storage-account:
    when: azureIdentity
    require: [accountName]
    because: the trigger signs in with a pod identity
  azure-storage-string:
    since: "2.15"
    when: noIdentity && connection && !matches(connection, 'AccountName=|Endpoint=')
    at: connection
    invalid: "`connection` is not the connection string of a storage account"
    help: supply the whole string, as in `DefaultEndpointsProtocol=https;AccountName=NAME;AccountKey=KEY`
