summary: Unprocessed events in an Azure event hub.
before: { "2.18": { parser: plain } }
include:
  - azure-identity
  - azure-endpoint-suffix
  - { fragment: azure-active-directory, until: "2.14" }
parameters:
  connection: { from: [auth, env], credential: true }
  storageConnection: { from: [auth, env], credential: true }
  eventHubNamespace: { from: [metadata, env], since: "2.1" }
  eventHubName: { from: [metadata, env], since: "2.1" }
  storageAccountName: { since: "2.9" }
  storageEndpointSuffix: { parser: plain, since: "2.9" }
  eventHubResourceURL: { parser: keyed, since: "2.8", until: "2.14" }
  consumerGroup: { default: $Default }
  blobContainer: {}
  checkpointStrategy: { since: "2.3" }
  unprocessedEventThreshold:
    target: true
    type: int
    default: 64
    min: 1
    before: { "2.20": { min: null }, "2.18": { parser: keyed } }
  activationUnprocessedEventThreshold: { type: int, since: "2.8", before: { "2.18": { parser: keyed } } }
  stalePartitionInfoThreshold:
    type: int
    default: 10000
    since: "2.13"
    before: { "2.18": { parser: keyed } }
let:
  hubInConnection: like(connection, '*EntityPath*')
metrics:
  - { is: backlog, inHand: true }
conditions:
  connections:
    when: noIdentity
    require: [connection, storageConnection]
    because: the trigger has no `azure-workload` identity
  hub-name:
    until: "2.17"
    when: noIdentity && connection && !hubInConnection
    require: [eventHubName]
    because: the connection string has no `EntityPath`
  no-entity-path:
    since: "2.18"
    when: noIdentity && connection && !hubInConnection && !eventHubName
    at: connection
    invalid: the connection string does not name the event hub
    help: add `;EntityPath=HUB` to it
  hub-name-with-connection:
    since: "2.18"
    until: "2.20"
    when: noIdentity && connection && eventHubName
    at: eventHubName
    conflict: KEDA 2.18 to 2.20 cannot combine `eventHubName` with a connection string
    help: remove `eventHubName`, and end the connection string with `;EntityPath=HUB`
  storage-string:
    since: "2.15"
    when: noIdentity && storageConnection && !matches(storageConnection, 'AccountName=|Endpoint=')
    at: storageConnection
    invalid: "`storageConnection` is not the connection string of a storage account"
    help: supply the whole string, as in `DefaultEndpointsProtocol=https;AccountName=NAME;AccountKey=KEY`
  hub:
    when: azureIdentity
    require: [eventHubNamespace, eventHubName]
    because: the trigger signs in with a pod identity
  no-checkpoint-store:
    when: azureIdentity && !storageAccountName && !storageConnection
    at: [storageAccountName, storageConnection]
    missing: the trigger does not say which storage account holds the checkpoints
    help: set `storageAccountName`, or supply `storageConnection`
  private-storage:
    when: azureIdentity && storageAccountName && privateCloud
    require: [storageEndpointSuffix]
    because: "`cloud` is `Private` and `storageAccountName` is given"
  private-resource:
    until: "2.14"
    when: privateCloud
    require: [eventHubResourceURL]
    because: "`cloud` is `Private`"
  checkpoint-strategy:
    when: "!(checkpointStrategy in ['', 'azureFunction', 'blobMetadata', 'goSdk', 'dapr'])"
    at: checkpointStrategy
    advice: KEDA does not know this `checkpointStrategy`, and looks for checkpoints as if none were set
    help: write `azureFunction`, `blobMetadata`, `goSdk` or `dapr`
  container-without-strategy:
    when: blobContainer && !checkpointStrategy
    at: checkpointStrategy
    advice: with `blobContainer` and no `checkpointStrategy`, KEDA reads checkpoints as only the retired SDKs wrote them, so it may count every event as unread
    help: "set `checkpointStrategy: blobMetadata` for today's SDKs, or `goSdk` or `dapr`"
