valid:
  metadata: { podSelector: "tier in (web, api), !canary", value: "0.5" }
cases:
  - { metadata: { podSelector: "tier: web" }, expect: [invalid podSelector] }
  - { metadata: { value: null }, expect: [no-value] }
  - { metadata: { value: null }, formula: true }
  - { metadata: { value: "-3" }, expect: [value-not-positive] }
  - { version: "2.15", metadata: { value: "-3" } }
