valid:
  metadata: { url: "http://stats.shop/queue", valueLocation: jobs.waiting, targetValue: "15" }
cases:
  - { metadata: { url: null, format: csv }, expect: [missing url, invalid format] }
  - { metadata: { targetValue: null }, expect: [no-target] }
  - { metadata: { targetValue: "0" }, expect: [target-zero] }
  - { version: "2.17", metadata: { targetValue: "0" }, expect: [unusable targetValue] }
  - { metadata: { authMode: bearer }, auth: { token: t } }
  - { metadata: { authMode: apiKey, method: cookie }, auth: { apiKey: k }, expect: [invalid method] }
  - { metadata: { authMode: tls }, auth: { cert: c, key: k } }
  - { version: "2.17", metadata: { authMode: tls }, auth: { cert: c, key: k }, expect: [mode-tls] }
  - { version: "2.17", metadata: { authMode: apiKey }, expect: [mode-api-key] }
  - { version: "2.17", metadata: { authMode: basic }, expect: [mode-basic] }
  - { version: "2.17", metadata: { authMode: bearer }, auth: { bearerToken: t }, expect: [mode-bearer] }
  - { version: "2.17", auth: { apiKey: k }, expect: [mode-unset] }
  - { metadata: { authMode: custom }, auth: { customAuthHeader: h, customAuthValue: v }, expect: [mode-refused] }
  - { version: "2.20", metadata: { authMode: custom }, auth: { customAuthHeader: h, customAuthValue: v }, expect: [mode-ignored] }
  - { metadata: { format: prometheus }, expect: [path-as-selector] }
  - { metadata: { format: prometheus, valueLocation: 'jobs{host="a.b"}' } }
