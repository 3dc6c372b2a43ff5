summary: The result of an Azure Log Analytics query.
before: { "2.18": { parser: deferred } }
include:
  - azure-identity
  - azure-client-secret
  - { fragment: azure-tenant, since: "2.15" }
  - { fragment: azure-active-directory, until: "2.14" }
parameters:
  workspaceId: { from: [auth, metadata, env], required: true }
  tenantId:
    from: [auth, metadata, env]
    before: { "2.18": { parser: plain }, "2.15": { parser: deferred } }
  clientId: { from: [auth, metadata, env] }
  clientSecret:
    from: [auth, metadata, env]
    credential: true
    before: { "2.18": { parser: plain }, "2.15": { parser: deferred } }
  query: { required: true, before: { "2.18": { from: [metadata, env] } } }
  threshold:
    target: true
    type: float
    required: true
    before: { "2.18": { from: [metadata, env], when: "!formula" } }
  activationThreshold: { type: float, since: "2.8", before: { "2.18": { from: [metadata, env] } } }
  unsafeSsl: { type: bool, since: "2.10", before: { "2.18": { from: [metadata, env] } } }
  timeout:
    type: duration
    since: "2.17"
    before: { "2.18": { from: [metadata, env], type: int, min: 1 } }
  cloud:
    since: "2.7"
    values: [AzurePublicCloud, AzureUSGovernmentCloud, AzureChinaCloud, Private]
    ignoreCase: true
    default: AzurePublicCloud
    before: { "2.18": { parser: keyed } }
  logAnalyticsResourceURL: { since: "2.7" }
conditions:
  private-resource:
    when: cloud == 'Private'
    require: [logAnalyticsResourceURL]
    because: "`cloud` is `Private`"
