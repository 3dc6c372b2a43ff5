valid:
  metadata: { endpoint: "frontend.temporal:7233", taskQueue: payouts }
cases:
  - { metadata: { taskQueue: null, minConnectTimeout: "-1" }, expect: [missing taskQueue, invalid minConnectTimeout] }
  - { metadata: { targetQueueSize: "0" }, expect: [unusable targetQueueSize] }
  - { version: "2.17", metadata: { targetQueueSize: "0" }, expect: [invalid targetQueueSize] }
  - { auth: { key: k }, expect: [key-without-cert] }
  - { metadata: { workerDeploymentName: payer }, expect: [deployment-needs-build] }
  - { metadata: { workerDeploymentBuildId: r7 }, expect: [build-needs-deployment] }
  - { version: "2.19", metadata: { buildId: r7 } }
  - { metadata: { buildId: r7, selectAllActive: "false" }, expect: [removed buildId, removed selectAllActive] }
  - { metadata: { workflowTaskQueueForCount: flows }, expect: [queue-without-count] }
  - { metadata: { workflowTaskQueueForCount: flows, includeRunningWorkflowCount: "true" } }
  - { metadata: { taskQueue: pay outs, includeRunningWorkflowCount: "true" }, expect: [name-not-for-query] }
  - { metadata: { taskQueue: pay outs } }
  - version: "2.20"
    metadata: { workerDeploymentName: payer, workerDeploymentBuildId: r7, buildId: r7 }
    expect: [deprecated buildId, two-kinds-of-versioning]
