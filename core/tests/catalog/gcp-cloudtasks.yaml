valid:
  identity: gcp
  metadata: { projectID: shop, queueName: mail }
cases:
  - { metadata: { projectID: null, projectId: shop }, expect: [missing projectID] }
  - { metadata: { filterDuration: 2m }, expect: [invalid filterDuration] }
  - { identity: none, expect: [gcp-no-credentials] }
  - { identity: none, auth: { GoogleApplicationCredentials: "{}" } }
  - { identity: none, env: { credentials: "{}" } }
  - { identity: none, metadata: { credentialsFromEnvFile: KEY_FILE }, expect: [gcp-key-file-unread] }
