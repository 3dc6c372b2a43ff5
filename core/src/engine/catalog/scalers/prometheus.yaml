summary: The result of a Prometheus query.
before: { "2.15": { parser: plain } }
include:
  - { fragment: http-auth, since: "2.15" }
  - { fragment: http-auth-plain, since: "2.3", until: "2.14" }
clouds: [aws, azure, gcp]
parameters:
  serverAddress: { required: true, http: true }
  query: { required: true }
  threshold: { target: true, type: float, required: true, before: { "2.15": { when: "!formula" } } }
  activationThreshold: { type: float, since: "2.8", before: { "2.15": { parser: keyed } } }
  queryParameters: { type: pair, list: ",", since: "2.13", before: { "2.15": { parser: trimmed } } }
  customHeaders: { type: pair, list: ",", since: "2.10", before: { "2.15": { parser: trimmed } } }
  namespace: { since: "2.6" }
  ignoreNullValues: { type: bool, default: true, since: "2.8" }
  unsafeSsl: { type: bool, since: "2.9" }
  timeout: { type: duration, since: "2.17" }
  cortexOrgID: { since: "2.7" }
  metricName: { required: true, until: "2.9" }

  # Azure Monitor managed service for Prometheus.
  cloud:
    since: "2.10"
    parser: plain
    values: [AzurePublicCloud, AzureCloud, AzureChinaCloud, AzureUSGovernmentCloud, AzureUSGovernment, Private]
    ignoreCase: true
    when: azure
  azureManagedPrometheusResourceURL: { parser: plain, since: "2.10" }

  # Google Cloud Managed Service for Prometheus.
  credentials: { from: [auth.GoogleApplicationCredentials, env], credential: true, since: "2.11" }
  credentialsFromEnvFile: { since: "2.11" }

  # Amazon Managed Service for Prometheus. KEDA passes over incomplete credentials.
  awsRegion: { from: [metadata, auth], since: "2.13", before: { "2.16": { from: [metadata] } } }
  identityOwner: { since: "2.13" }
  awsRoleArn: { from: [auth], since: "2.13" }
  awsAccessKeyID: { from: [auth, auth.awsAccessKeyId, metadata, env], since: "2.13" }
  awsSecretAccessKey: { from: [auth, env], credential: true, since: "2.13" }
  awsSessionToken: { from: [auth], credential: true, since: "2.13" }
let:
  azure: identity in ['azure-workload', 'azure']
conditions:
  auth-modes-with-identity:
    when: authModes && identity != 'none'
    at: authModes
    conflict: "`authModes` cannot be used together with a pod identity"
    help: remove `authModes`, or remove `podIdentity` from the authentication
  oauth-ignored:
    until: "2.20"
    when: has(authModes, 'oauth')
    at: authModes
    advice: before KEDA 2.21, this scaler fetches no token for `oauth`, and sends none
    help: use `bearer`, or upgrade KEDA
  oauth-works:
    since: "2.21"
    when: has(authModes, 'oauth')
    changed: "from KEDA 2.21 on, prometheus calls the token endpoint for `authModes: oauth`, where it sent no token"
    help: see that the endpoint accepts the client, or remove `oauth`
  google-credentials-form:
    since: "2.11"
    when: credentials && !authModes && identity != 'gcp' && !matches(credentials, '^\s*[{]')
    at: credentials
    invalid: the Google credentials are not JSON
    help: supply the content of a service account's key file, with no further encoding
  private-cloud-resource:
    since: "2.10"
    when: azure && cloud == 'Private'
    require: [azureManagedPrometheusResourceURL]
    because: "`cloud` is `Private`"
retired:
  metadata.cortexOrgID:
    deprecated: "2.10"
    removed: "2.15"
    instead: "send the tenant as a header: `customHeaders: X-Scope-OrgID=<tenant>`"
