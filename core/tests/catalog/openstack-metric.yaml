valid:
  metadata: { metricsURL: "https://gnocchi.example/v1/metric", metricID: 7c1e, aggregationMethod: max, granularity: "60", threshold: "70" }
  auth: { authURL: "https://keystone.example/v3", userID: 5a0b, password: p }
cases:
  - { metadata: { granularity: 1m }, auth: { authURL: null }, expect: [invalid granularity, missing authURL] }
  - { auth: { userID: null }, expect: [no-login] }
  - { auth: { password: null }, expect: [user-needs-password] }
  - { auth: { userID: null, password: null, appCredentialSecret: s }, expect: [application-credential] }
  - { auth: { authURL: keystone.example }, expect: [auth-url-scheme] }
  - { auth: { authURL: "https://keystone.example/v3\n" }, expect: [auth-url-line-break] }
  - { metadata: { threshold: null }, expect: [no-target] }
