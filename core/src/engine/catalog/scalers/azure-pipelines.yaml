summary: Jobs waiting for an Azure Pipelines agent pool.
since: "2.3"
before: { "2.17": { parser: plain } }
clouds: [azure]
parameters:
  organizationURL:
    from: [env, auth, metadata]
    required: true
    before: { "2.18": { from: [env, auth] }, "2.17": { from: [auth, env] } }
  personalAccessToken: { from: [auth, env], credential: true, before: { "2.18": { parser: deferred } } }
  poolName: { since: "2.6" }
  poolID: { type: int, before: { "2.17": { type: string } } }
  parent: { since: "2.8" }
  demands: { since: "2.8" }
  targetPipelinesQueueLength: { target: true, type: int, default: 1, before: { "2.17": { parser: keyed } } }
  activationTargetPipelinesQueueLength: { type: int, since: "2.8", before: { "2.17": { parser: keyed } } }
  jobsToFetch: { type: int, default: 250, since: "2.10" }
  requireAllDemands: { type: bool, since: "2.10" }
  requireAllDemandsAndIgnoreOthers: { type: bool, since: "2.17" }
  fetchUnfinishedJobsOnly: { type: bool, since: "2.18" }
  caseInsensitiveDemandsProcessing: { type: bool, since: "2.18" }
  scaleOnInFlight: { type: bool, default: true, since: "2.21" }
  azureServicePrincipal: { from: [auth], since: "2.21" }
metrics:
  - { when: before(2.20), is: replicas, inHand: true }
  # What 2.20 leaves out is a known bug.
  - { when: before(2.21), is: replicas }
  - { when: scaleOnInFlight == true, is: replicas, inHand: true, switch: 'set `scaleOnInFlight: "false"`' }
  - { is: replicas, inHand: false, switch: remove `scaleOnInFlight` }
conditions:
  counts-running-jobs-again:
    since: "2.21"
    upgradedFrom: "2.20"
    when: "!scaleOnInFlight"
    changed: from KEDA 2.21 on, azure-pipelines also counts the jobs that agents are running, which 2.20 leaves out
    help: 'set `scaleOnInFlight: "false"` to keep the count of 2.20, which suits a ScaledJob with the `accurate` strategy'
  no-credentials:
    when: >-
      !personalAccessToken && !(azureServicePrincipal && identity == 'none')
      && (before(2.13) || !(identity in ['azure-workload', 'azure']))
    at: personalAccessToken
    missing: the trigger has no personal access token and no Azure identity that this KEDA can use
    help: >-
      supply `personalAccessToken` through a TriggerAuthentication or `personalAccessTokenFromEnv`,
      or use `podIdentity.provider: azure-workload` (KEDA 2.13 or later) or `azureServicePrincipal` (2.21)
  no-pool:
    when: "!poolName && (!poolID || (!before(2.17) && poolID == 0))"
    at: [poolName, poolID]
    missing: the trigger names no agent pool
    help: set `poolName`, or a `poolID` other than 0
  organization-url:
    when: >-
      organizationURL && (like(organizationURL, '*/')
      || (personalAccessToken && !(scheme(organizationURL) in ['http', 'https'])))
    at: organizationURL
    invalid: "`organizationURL` is not a URL that ends in the organization's name"
    help: write `https://dev.azure.com/ORGANIZATION`, with no `/` at the end
  fetch-limit-with-unfinished:
    since: "2.18"
    when: jobsToFetch && fetchUnfinishedJobsOnly
    at: jobsToFetch
    conflict: "`jobsToFetch` cannot be set beside `fetchUnfinishedJobsOnly`, even a false one"
    help: remove one of them
  fetch-limit-with-parent:
    since: "2.18"
    when: jobsToFetch && parent
    at: jobsToFetch
    conflict: "`jobsToFetch` cannot be set beside `parent`"
    help: remove `jobsToFetch`
  line-break:
    when: newline(organizationURL)
    at: organizationURL
    invalid: "`organizationURL` starts or ends with a line break, which this KEDA does not remove"
    help: store the value without one; `echo` adds it unless given `-n`
