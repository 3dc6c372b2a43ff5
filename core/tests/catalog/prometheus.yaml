valid:
  metadata: { serverAddress: "http://prometheus.monitoring:9090", query: sum(jobs_waiting), threshold: "12.5" }
cases:
  - { metadata: { serverAddress: null, query: " " }, expect: [missing serverAddress, missing query] }
  - { metadata: { threshold: many }, expect: [invalid threshold] }
  - { metadata: { threshold: null }, formula: true, expect: [missing threshold] }
  - { version: "2.14", metadata: { threshold: null }, formula: true }
  - { metadata: { customHeaders: "X-Team=a, X-Env=b", timeout: 3s } }
  - { metadata: { customHeaders: "X-Team: a" }, expect: [invalid customHeaders] }
  - { version: "2.17", metadata: { timeout: 3s }, expect: [invalid timeout] }
  - { version: "2.12", metadata: { cortexOrgID: shop }, expect: [deprecated cortexOrgID] }
  - { metadata: { cortexOrgID: shop }, expect: [removed cortexOrgID] }

  - { identity: azure-workload, metadata: { cloud: azurechinacloud } }
  - { identity: azure-workload, metadata: { cloud: AzureGermanCloud }, expect: [invalid cloud] }
  - { identity: azure-workload, metadata: { cloud: private }, expect: [private-cloud-resource] }
  - { auth: { GoogleApplicationCredentials: /keys/sa.json }, expect: [google-credentials-form] }
  - { identity: aws, metadata: { authModes: bearer }, auth: { bearerToken: t }, expect: [auth-modes-with-identity] }

  - { metadata: { authModes: "tls, basic" }, auth: { username: u, cert: c, key: k } }
  - { metadata: { authModes: digest }, expect: [invalid authModes] }
  - { metadata: { authModes: "basic,bearer" }, auth: { username: u, bearerToken: t }, expect: [invalid authModes] }
  - { metadata: { authModes: bearer }, expect: [auth-bearer] }
  - { auth: { authModes: bearer }, expect: [auth-bearer] }
  - { metadata: { authModes: bearer }, auth: { token: t } }
  - { version: "2.17", metadata: { authModes: bearer }, auth: { token: t }, expect: [auth-bearer] }
  - { metadata: { authModes: basic }, auth: { password: p }, expect: [auth-basic] }
  - { metadata: { authModes: tls }, auth: { cert: c }, expect: [auth-tls] }
  - { metadata: { authModes: custom }, auth: { customAuthHeader: X-Key }, expect: [auth-custom] }
  - { metadata: { authModes: apiKey }, expect: [auth-api-key] }
  - { metadata: { authModes: oauth }, auth: { clientID: c }, expect: [auth-oauth] }
  - { metadata: { authModes: oauth }, auth: { clientID: c, oauthTokenURI: "https://sso.example" } }
  - version: "2.19"
    metadata: { authModes: oauth }
    auth: { clientID: c, oauthTokenURI: "https://sso.example" }
    expect: [auth-oauth-secret, oauth-ignored]

  - { version: "2.14", metadata: { authModes: "" }, expect: [invalid authModes] }
  - { version: "2.14", metadata: { authModes: bearer }, expect: [plain-auth-bearer] }
  - { version: "2.14", metadata: { authModes: basic }, expect: [plain-auth-basic] }
  - { version: "2.14", metadata: { authModes: tls }, auth: { key: k }, expect: [plain-auth-tls] }
  - { version: "2.14", metadata: { authModes: custom }, auth: { customAuthValue: v }, expect: [plain-auth-custom] }
  - { version: "2.14", metadata: { authModes: "basic,oauth" }, auth: { username: u }, expect: [plain-auth-exclusive, oauth-ignored] }
  - { auth: { username: u, password: p }, expect: [auth-modes-unset] }
  - { version: "2.14", auth: { bearerToken: t }, expect: [plain-auth-modes-unset] }
  - { version: "2.20", metadata: { authModes: oauth }, auth: { oauthTokenURI: "https://a", clientID: c }, expect: [oauth-ignored] }
