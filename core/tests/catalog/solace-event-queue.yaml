valid:
  metadata: { solaceSempBaseURL: "https://broker.solace:1943", messageVpn: trading, queueName: fills, messageCountTarget: "60" }
  auth: { username: keda, password: p }
cases:
  - { auth: { username: null }, expect: [missing username] }
  - { metadata: { messageCountTarget: null }, expect: [no-target] }
  - { metadata: { messageCountTarget: null, messageReceiveRateTarget: "200" } }
  - { metadata: { messageSpoolUsageTarget: 5Mi }, expect: [invalid messageSpoolUsageTarget] }
  - version: "2.14"
    metadata: { username: x, usernameFromEnv: UNSET }
    auth: { username: null }
    expect: [username-variable-empty]
  - version: "2.14"
    metadata: { password: x, passwordFromEnv: UNSET }
    auth: { password: null }
    expect: [password-variable-empty]
