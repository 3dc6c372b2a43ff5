valid:
  identity: gcp
  metadata: { projectId: shop, filter: 'metric.type="custom.googleapis.com/carts"' }
cases:
  - { metadata: { alignmentPeriodSeconds: "30" }, expect: [short-period] }
  - { metadata: { alignmentPeriodSeconds: "0" } }
  - { version: "2.17", metadata: { alignmentPeriodSeconds: "0" }, expect: [short-period] }
  - { metadata: { alignmentAligner: median } }
  - { metadata: { alignmentPeriodSeconds: "60", alignmentAligner: median }, expect: [invalid alignmentAligner] }
  - { metadata: { alignmentPeriodSeconds: "60", alignmentAligner: MEAN, alignmentReducer: sum } }
  - { identity: none, metadata: { credentialsFromEnvFile: KEY_FILE }, expect: [key-file] }
  - { identity: none, auth: { GoogleApplicationCredentials: /keys/keda.json }, expect: [key-json] }
