valid:
  metadata:
    solaceSempBaseURL: https://a.solace:1943, https://b.solace:1943
    messageVpn: trading
    clientNamePattern: pricer
    aggregatedClientTxMsgRateTarget: "900"
  auth: { username: keda, password: p }
cases:
  - { metadata: { solaceSempBaseURL: "https://a.solace:1943,b.solace:1943" }, expect: [base-url-form] }
  - { metadata: { queuedMessagesFactor: "101" }, expect: [invalid queuedMessagesFactor] }
  - { metadata: { clientNamePattern: "pricer-*" }, expect: [pattern-with-wildcard] }
  - { metadata: { aggregatedClientTxMsgRateTarget: "0" }, expect: [no-target] }
