valid:
  metadata: { addresses: "https://elasticsearch.search:9200", jobID: carts, targetValue: "40" }
  auth: { username: keda, password: opensesame }
cases:
  - { metadata: { addresses: null }, expect: [login-without-addresses] }
  - { metadata: { targetValue: "0" }, expect: [invalid targetValue] }
  - { metadata: { lookAhead: 0s }, expect: [invalid lookAhead] }
  - { metadata: { lookAhead: 1h30m } }
