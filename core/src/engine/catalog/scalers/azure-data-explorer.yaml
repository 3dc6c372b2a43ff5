summary: The result of an Azure Data Explorer query.
since: "2.7"
before: { "2.20": { parser: deferred } }
include: [azure-identity, azure-client-secret, azure-cloud, azure-active-directory]
parameters:
  endpoint: { required: true, before: { "2.20": { from: [metadata, env] } } }
  databaseName: { required: true, before: { "2.20": { from: [metadata, env] } } }
  query: { required: true, before: { "2.20": { from: [metadata, env] } } }
  threshold: { target: true, type: float, required: true, before: { "2.20": { required: false, parser: keyed } } }
  activationThreshold: { type: float, since: "2.8", before: { "2.20": { parser: keyed } } }
  tenantId:
    from: [metadata, auth, env]
    before: { "2.20": { from: [auth, metadata, env], parser: plain } }
  clientId:
    from: [metadata, auth, env]
    before: { "2.20": { from: [auth, metadata, env], parser: plain } }
  clientSecret:
    from: [auth, metadata, env]
    credential: true
    before: { "2.13": { parser: plain } }
conditions:
  endpoint-scheme:
    when: endpoint && !matches(endpoint, '(?i)https://')
    at: endpoint
    invalid: "`endpoint` is not an HTTPS URL"
    help: write `https://CLUSTER.REGION.kusto.windows.net`
  secret-name-sent:
    since: "2.13"
    until: "2.19"
    when: noIdentity && written(clientSecretFromEnv) && !auth.clientSecret
    at: clientSecret
    advice: this KEDA sends the name in `clientSecretFromEnv` to Azure, not the variable's value, so signing in fails
    help: supply `clientSecret` through a TriggerAuthentication
retired:
  metadata.clientSecret:
    deprecated: "2.11"
    removed: "2.13"
    instead: supply `clientSecret` through a TriggerAuthentication
  env.clientSecret:
    removed: "2.20"
    instead: supply `clientSecret` through a TriggerAuthentication
