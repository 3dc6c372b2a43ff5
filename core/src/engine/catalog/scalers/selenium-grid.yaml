summary: Sessions that wait in a Selenium Grid's queue.
since: "2.4"
before: { "2.15": { parser: keyed } }
parameters:
  url: { from: [auth, metadata], required: true, http: true }
  browserName: { before: { "2.16": { required: true } } }
  sessionBrowserName: { since: "2.8" }
  browserVersion: {}
  platformName: { since: "2.10" }
  capabilities: { since: "2.17" }
  enableManagedDownloads: { type: bool, default: true, since: "2.17" }
  nodeMaxSessions: { type: int, default: 1, since: "2.16" }
  activationThreshold: { type: int, since: "2.8" }
  unsafeSsl: { type: bool, since: "2.5" }
  authType: { from: [auth, env], since: "2.16" }
  username: { from: [auth, env], since: "2.16" }
  password: { from: [auth, env], credential: true, since: "2.16" }
  accessToken: { from: [auth, env], credential: true, since: "2.16" }
  includeOngoingSessions: { type: bool, default: true, since: "2.21" }
metrics:
  - { when: before(2.16), is: replicas, defaultTarget: 1 }
  - { when: before(2.21), is: replicas, inHand: true, defaultTarget: 1 }
  - when: includeOngoingSessions == true
    is: replicas
    inHand: true
    defaultTarget: 1
    switch: 'set `includeOngoingSessions: "false"`'
  - { is: replicas, inHand: false, defaultTarget: 1, switch: remove `includeOngoingSessions` }
conditions:
  managed-downloads:
    since: "2.17"
    when: "!enableManagedDownloads"
    changed: from KEDA 2.17 on, `enableManagedDownloads` is true by default, which decides what sessions and nodes are counted
    help: 'set `enableManagedDownloads: "false"` unless the sessions ask for managed downloads'
  latest-as-text:
    since: "2.16"
    when: browserVersion == 'latest'
    at: browserVersion
    advice: from KEDA 2.16.1 on, a `browserVersion` of `latest` is compared as text, so a request with no version, or with a real one, is not counted
    help: remove `browserVersion`, or give the version that the requests ask for
