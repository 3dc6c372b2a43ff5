valid:
  metadata: { account: "4412907", nrql: SELECT count(*) FROM Transaction, threshold: "300" }
  auth: { queryKey: k }
cases:
  - { metadata: { account: shop }, expect: [invalid account] }
  - { metadata: { nrql: null }, auth: { queryKey: null }, expect: [missing nrql, missing queryKey] }
  - { version: "2.16", metadata: { threshold: null }, formula: true }
