valid:
  metadata: { addresses: "https://search.logs:9200", index: "jobs;retries", searchTemplateName: waiting, valueLocation: hits.total.value, targetValue: "50" }
  auth: { username: keda, password: p }
cases:
  - { metadata: { index: null }, expect: [missing index] }
  - { auth: { password: null }, expect: [password-login] }
  - { metadata: { enableTLS: "true" }, auth: { clientCert: c }, expect: [certificate-login] }
  - { metadata: { searchTemplateName: null }, expect: [no-search] }
  - { metadata: { query: "{}" }, expect: [two-searches] }
  - { metadata: { addresses: "search.logs:9200" }, expect: [address-without-scheme] }
