valid:
  identity: gcp
  metadata: { bucketName: uploads }
cases:
  - { metadata: { bucketName: null }, expect: [missing bucketName] }
  - { metadata: { targetObjectCount: "0" }, expect: [invalid targetObjectCount] }
  - { version: "2.17", metadata: { targetObjectCount: "0" }, expect: [unusable targetObjectCount] }
  - { identity: none, metadata: { credentialsFromEnvFile: KEY_FILE } }
  - { identity: none, auth: { GoogleApplicationCredentials: /keys/keda.json }, expect: [key-json] }
