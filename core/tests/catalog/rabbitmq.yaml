valid:
  metadata: { host: "https://rabbit.shop:15671", queueName: orders, mode: QueueLength, value: "30" }
cases:
  - { metadata: { host: null, queueName: null }, expect: [missing host, missing queueName] }
  - { metadata: { host: null }, auth: { host: "amqps://shop:secret@rabbit.shop/" } }
  - { metadata: { host: null }, env: { host: "rabbit.shop:5672" }, expect: [host-scheme] }
  - { metadata: { host: null }, auth: { host: "amqp://rabbit.shop/\n" } }
  - { version: "2.15", metadata: { host: null }, auth: { host: "amqp://rabbit.shop/\n" }, expect: [host-line-break] }
  - { metadata: { host: "amqp://shop:secret@rabbit.shop/" } }
  - { metadata: { protocol: amqp }, expect: [amqp-host-scheme] }
  - { metadata: { protocol: stomp }, expect: [invalid protocol] }

  - { metadata: { mode: null, value: null } }
  - { metadata: { value: null }, expect: [mode-without-value] }
  - { metadata: { mode: null }, expect: [value-without-mode] }
  - { metadata: { value: "0" }, expect: [value-zero] }
  - { version: "2.15", metadata: { value: "0" }, expect: [unusable value] }
  - { metadata: { mode: DeliverGetRate } }
  - { version: "2.17", metadata: { mode: DeliverGetRate }, expect: [invalid mode] }
  - { metadata: { mode: null, value: null, queueLength: "30" }, expect: [deprecated queueLength] }
  - { metadata: { queueLength: "30" }, expect: [deprecated queueLength, two-targets] }
  - { metadata: { useRegex: "true", operation: min }, expect: [unknown-operation] }
  - { version: "2.15", metadata: { timeout: "0" }, expect: [timeout-not-positive] }

  - { metadata: { host: "amqp://rabbit.shop", mode: MessageRate }, expect: [mode-needs-http] }
  - { metadata: { host: "amqp://rabbit.shop", useRegex: "true" }, expect: [regex-needs-http] }
  - { metadata: { host: "amqp://rabbit.shop", excludeUnacknowledged: "true" }, expect: [unacknowledged-needs-http] }
  - { metadata: { host: "amqp://rabbit.shop", timeout: 2s }, expect: [timeout-needs-http] }
  - { metadata: { host: "amqp://rabbit.shop" }, auth: { workloadIdentityResource: r }, expect: [identity-needs-http] }

  - { auth: { username: shop }, expect: [username-without-password] }
  - { env: { password: p }, expect: [password-without-username] }
  - { auth: { cert: c }, expect: [cert-without-key] }
  - { auth: { key: k }, expect: [key-without-cert] }
  - { version: "2.15", auth: { key: k } }
  - { auth: { clientID: c, clientSecret: s }, expect: [oauth-incomplete] }
  - metadata: { host: "amqp://rabbit.shop" }
    auth: { oauthTokenURI: "https://sso.example", clientID: c, clientSecret: s }
    expect: [oauth-needs-http]
  - auth: { oauthTokenURI: "https://sso.example", clientID: c, clientSecret: s, username: u, password: p }
    expect: [oauth-with-other-login]
