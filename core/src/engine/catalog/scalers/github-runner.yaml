summary: GitHub Actions jobs waiting for a runner.
since: "2.10"
before: { "2.18": { parser: plain } }
include: [{ fragment: shared-auth-keys, since: "2.21" }]
parameters:
  githubApiURL: { from: [metadata, env], default: "https://api.github.com", http: true }
  owner: { from: [metadata, env], required: true }
  runnerScope:
    from: [metadata, env]
    required: true
    values: [org, ent, repo]
    before: { "2.18": { values: null } }
  repos: { from: [metadata, env], list: "," }
  labels: { from: [metadata, env], list: "," }
  matchUnlabeledJobsWithUnlabeledRunners: { from: [metadata, env], type: bool, since: "2.18" }
  personalAccessToken: { from: [auth], credential: true }
  appKey: { from: [auth], credential: true, since: "2.11" }
  # Older releases treat one of these that they cannot parse as not set.
  targetWorkflowQueueLength: { target: true, from: [metadata, env], type: int, default: 1, before: { "2.18": { type: string } } }
  noDefaultLabels: { from: [metadata, env], type: bool, since: "2.16", before: { "2.18": { type: string } } }
  enableEtags: { from: [metadata, env], type: bool, since: "2.17", before: { "2.18": { type: string } } }
  applicationID: { from: [metadata, env], type: int, since: "2.11", before: { "2.18": { type: string } } }
  installationID: { from: [metadata, env], type: int, since: "2.11", before: { "2.18": { type: string } } }
let:
  application: >-
    applicationID && ((!before(2.18) && applicationID != 0)
    || (before(2.18) && is(applicationID, atoi) && applicationID != -1))
  installation: >-
    installationID && ((!before(2.18) && installationID != 0)
    || (before(2.18) && is(installationID, atoi) && installationID != -1))
  app: application || installation || appKey
metrics:
  - { is: replicas, inHand: true, activeAtTarget: true }
conditions:
  no-credentials:
    when: "!personalAccessToken && !bearerToken && !app"
    at: [personalAccessToken, appKey]
    missing: the trigger has no GitHub credentials
    help: >-
      supply `personalAccessToken` through a TriggerAuthentication; or, for a GitHub App, supply
      `appKey` that way and set `applicationID` and `installationID`
  app:
    when: app
    require: [applicationID, installationID, appKey]
    because: a GitHub App needs `applicationID`, `installationID` and `appKey` together
  application-id:
    when: app && applicationID && !application
    at: applicationID
    invalid: "`applicationID` is not the ID of a GitHub App"
    help: write the number shown as the App ID in the app's settings, not its client ID
  installation-id:
    when: app && installationID && !installation
    at: installationID
    invalid: "`installationID` is not the ID of an installation"
    help: write the number that ends the URL of the installation's settings
  scope:
    until: "2.17"
    when: runnerScope && !(runnerScope in ['org', 'ent', 'repo'])
    at: runnerScope
    advice: KEDA does not know this `runnerScope`, so it cannot list the repositories
    help: write `org`, `ent` or `repo`
