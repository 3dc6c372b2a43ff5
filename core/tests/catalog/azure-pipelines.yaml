valid:
  metadata: { poolName: linux }
  auth: { organizationURL: "https://dev.azure.com/shop", personalAccessToken: opensesame }
cases:
  - { auth: { personalAccessToken: null }, expect: [no-credentials] }
  - { auth: { personalAccessToken: null }, identity: azure-workload }
  - { version: "2.12", auth: { personalAccessToken: null }, identity: azure-workload, expect: [no-credentials] }
  - { metadata: { poolName: null }, expect: [no-pool] }
  - { metadata: { poolName: null, poolID: "7" } }
  - { auth: { organizationURL: "https://dev.azure.com/shop/" }, expect: [organization-url] }
  - { auth: { organizationURL: shop }, expect: [organization-url] }
  - { metadata: { jobsToFetch: "50", fetchUnfinishedJobsOnly: "false" }, expect: [fetch-limit-with-unfinished] }
  - { metadata: { jobsToFetch: "50", parent: template }, expect: [fetch-limit-with-parent] }
  - { version: "2.17", metadata: { jobsToFetch: "50", parent: template } }
  - { version: "2.16", auth: { organizationURL: "https://dev.azure.com/shop\n" }, expect: [line-break] }
  - { auth: { organizationURL: "https://dev.azure.com/shop\n" } }
  - { auth: { personalAccessToken: null, azureServicePrincipal: given }, env: { personalAccessToken: null } }
  - { version: "2.20", auth: { personalAccessToken: null, azureServicePrincipal: given }, env: { personalAccessToken: null }, expect: [no-credentials] }
