summary: The backlog of a Temporal task queue.
since: "2.17"
include: [client-cert]
parameters:
  endpoint: { from: [metadata, env], required: true, address: true }
  namespace: { from: [metadata, env], default: default }
  taskQueue: { from: [metadata, env], required: true }
  queueTypes: { list: "," }
  targetQueueSize: { target: true, type: int, default: 5, min: 0, before: { "2.18": { min: 1 } } }
  activationTargetQueueSize: { type: int, default: 0, min: 0 }
  workerDeploymentName: { from: [metadata, env], since: "2.20" }
  workerDeploymentBuildId: { from: [metadata, env], since: "2.20" }
  buildId: { from: [metadata, env] }
  selectAllActive: { type: bool }
  selectUnversioned: { type: bool }
  apiKey: { from: [auth, env], credential: true }
  minConnectTimeout: { type: int, default: 5, min: 0 }
  unsafeSsl: { type: bool }
  tlsServerName: { since: "2.18" }
  enableTLS: { type: bool, default: true, since: "2.21" }
  includeRunningWorkflowCount: { type: bool, since: "2.21" }
  workflowTaskQueueForCount: { from: [metadata, env], since: "2.21" }
metrics:
  - { is: backlog }
conditions:
  queue-without-count:
    since: "2.21"
    when: workflowTaskQueueForCount && includeRunningWorkflowCount == false
    at: workflowTaskQueueForCount
    conflict: "`workflowTaskQueueForCount` is set, and `includeRunningWorkflowCount` is not true"
    help: 'set `includeRunningWorkflowCount: "true"`, or remove it'
  name-not-for-query:
    since: "2.21"
    when: >-
      includeRunningWorkflowCount == true && (matches(taskQueue, '[^a-zA-Z0-9_./:-]')
      || matches(workflowTaskQueueForCount, '[^a-zA-Z0-9_./:-]') || matches(workerDeploymentName, '[^a-zA-Z0-9_./:-]')
      || matches(workerDeploymentBuildId, '[^a-zA-Z0-9_./:-]'))
    at: includeRunningWorkflowCount
    invalid: with `includeRunningWorkflowCount`, the names of the task queues, the deployment and the build may hold only letters, digits and `-_./:`
    help: rename them, or remove `includeRunningWorkflowCount`
  deployment-needs-build:
    since: "2.20"
    when: workerDeploymentName
    require: [workerDeploymentBuildId]
    because: "`workerDeploymentName` is set"
  build-needs-deployment:
    since: "2.20"
    when: workerDeploymentBuildId
    require: [workerDeploymentName]
    because: "`workerDeploymentBuildId` is set"
  two-kinds-of-versioning:
    since: "2.20"
    until: "2.20"
    when: workerDeploymentName && (buildId || selectAllActive == true || selectUnversioned == true)
    at: workerDeploymentName
    conflict: "`workerDeploymentName` cannot be used together with `buildId`, `selectAllActive` or `selectUnversioned`"
    help: keep only `workerDeploymentName` and `workerDeploymentBuildId`
retired:
  metadata.buildId:
    deprecated: "2.20"
    removed: "2.21"
    refused: true
    instead: move the workers to deployment versioning, and use `workerDeploymentName` and `workerDeploymentBuildId`
  env.buildId:
    deprecated: "2.20"
    removed: "2.21"
    refused: true
    instead: move the workers to deployment versioning, and use `workerDeploymentName` and `workerDeploymentBuildIdFromEnv`
  metadata.selectAllActive:
    deprecated: "2.20"
    removed: "2.21"
    refused: true
    instead: remove it; for versioned workers, use `workerDeploymentName` and `workerDeploymentBuildId`
    rewrite: { when: selectAllActive == false }
  metadata.selectUnversioned:
    deprecated: "2.20"
    removed: "2.21"
    refused: true
    instead: remove it; for versioned workers, use `workerDeploymentName` and `workerDeploymentBuildId`
    rewrite: { when: selectUnversioned == false }
