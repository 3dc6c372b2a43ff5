valid:
  metadata: { owner: shop, runnerScope: org }
  auth: { personalAccessToken: opensesame }
cases:
  - { auth: { personalAccessToken: null }, expect: [no-credentials] }
  - { metadata: { runnerScope: team }, expect: [invalid runnerScope] }
  - { version: "2.17", metadata: { runnerScope: team }, expect: [scope] }
  - { metadata: { applicationID: "12", installationID: "34" }, expect: [app] }
  - { metadata: { applicationID: "12", installationID: "34" }, auth: { appKey: key, personalAccessToken: null } }
  - { metadata: { applicationID: "0", installationID: "34" }, auth: { appKey: key }, expect: [application-id] }
  - { metadata: { applicationID: shop }, expect: [invalid applicationID] }
  - { version: "2.17", metadata: { applicationID: shop } }
  - version: "2.17"
    metadata: { applicationID: "12", installationID: shop }
    auth: { appKey: key }
    expect: [installation-id]
