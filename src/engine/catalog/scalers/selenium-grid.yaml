summary: Sessions that wait in a Selenium Grid's queue.
since: "2.4"
before: { "2.15": { parser: keyed } }
include: [replica-count]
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
conditions:
  ongoing-sessions-counted:
    since: "2.16"
    when: strategy in ['accurate', 'eager'] && (before(2.21) || includeOngoingSessions == true)
    advice: this metric counts ongoing sessions, and the `accurate` and `eager` strategies do not deduct running Jobs, so each poll starts another node
    help: 'use the `default` strategy, or from KEDA 2.21 on set `includeOngoingSessions: "false"`'
  default-without-ongoing:
    since: "2.21"
    when: strategy == 'default' && includeOngoingSessions == false
    at: includeOngoingSessions
    advice: this metric leaves out ongoing sessions and the `default` strategy deducts running Jobs again, so queued sessions wait
    help: remove `includeOngoingSessions`, or use the `accurate` strategy
  managed-downloads:
    since: "2.17"
    when: "!enableManagedDownloads"
    changed: from KEDA 2.17 on, `enableManagedDownloads` is true by default, which decides what sessions and nodes are counted
    help: 'set `enableManagedDownloads: "false"` unless the sessions ask for managed downloads'
