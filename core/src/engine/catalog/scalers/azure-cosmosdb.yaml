summary: The lag of a change feed processor in Azure Cosmos DB.
since: "2.21"
include: [azure-identity, azure-cloud]
parameters:
  databaseId: { required: true }
  containerId: { required: true }
  leaseDatabaseId: { required: true }
  leaseContainerId: { required: true }
  processorName: { required: true }
  connection: { from: [auth, env, metadata], credential: true }
  leaseConnection: { from: [auth, env, metadata], credential: true }
  endpoint: { from: [auth, metadata], address: true }
  leaseEndpoint: { from: [auth, metadata], address: true }
  cosmosDBKey: { from: [auth, env], credential: true }
  leaseCosmosDBKey: { from: [auth, env], credential: true }
  tenantId: { from: [auth] }
  clientId: { from: [auth] }
  clientSecret: { from: [auth], credential: true }
  changeFeedLagThreshold: { target: true, type: int, default: 100, min: 1 }
  activationChangeFeedLagThreshold: { type: int, min: 0 }
  cosmosDBResourceURL: { parser: plain }
  activeDirectoryEndpoint: { parser: plain }
let:
  # With no account of their own, the leases are in the data's.
  needsToken: (!connection && endpoint && !cosmosDBKey) || (!leaseConnection && leaseEndpoint && !leaseCosmosDBKey)
  readsCloud: needsToken
metrics:
  - { is: backlog }
conditions:
  no-account:
    when: "!connection && !endpoint"
    at: [connection, endpoint]
    missing: the trigger names no Cosmos DB account
    help: supply `connection` through the authentication or `connectionFromEnv`, or set `endpoint`
  no-credentials:
    when: noIdentity && needsToken && !(tenantId && clientId && clientSecret)
    at: [cosmosDBKey, leaseCosmosDBKey, tenantId, clientId, clientSecret]
    missing: an account given by its endpoint has no key, and the trigger has no whole service principal or identity
    help: >-
      supply `cosmosDBKey` (for `leaseEndpoint`, `leaseCosmosDBKey`), or all of `tenantId`, `clientId` and
      `clientSecret`, through the authentication; or use `podIdentity.provider: azure-workload`
  connection-form:
    when: connection && !(like(connection, '*AccountEndpoint=*') && like(connection, '*AccountKey=*'))
    at: connection
    invalid: "`connection` is not the connection string of a Cosmos DB account"
    help: write it as `AccountEndpoint=URL;AccountKey=KEY`
  lease-connection-form:
    when: leaseConnection && !(like(leaseConnection, '*AccountEndpoint=*') && like(leaseConnection, '*AccountKey=*'))
    at: leaseConnection
    invalid: "`leaseConnection` is not the connection string of a Cosmos DB account"
    help: write it as `AccountEndpoint=URL;AccountKey=KEY`
  activation-not-below:
    when: activationChangeFeedLagThreshold >= changeFeedLagThreshold
    at: activationChangeFeedLagThreshold
    invalid: "`activationChangeFeedLagThreshold` is not below `changeFeedLagThreshold`, which is 100 unless set"
    help: lower it
  private-resource:
    when: needsToken && privateCloud
    require: [cosmosDBResourceURL]
    because: "`cloud` is `Private`"
  private-directory:
    when: needsToken && noIdentity && privateCloud
    require: [activeDirectoryEndpoint]
    because: "`cloud` is `Private`"
