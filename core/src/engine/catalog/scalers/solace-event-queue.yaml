summary: The backlog, size or receive rate of a Solace queue.
since: "2.4"
before: { "2.15": { parser: plain } }
parameters:
  solaceSempBaseURL: { list: ",", required: true, address: true }
  messageVpn: { required: true }
  queueName: { required: true }
  username:
    from: [auth, metadata, env]
    required: true
    before: { "2.15": { from: [auth, env, metadata], parser: deferred } }
  password:
    from: [auth, metadata, env]
    required: true
    credential: true
    before: { "2.15": { from: [auth, env, metadata], parser: deferred } }
  messageCountTarget: { type: int }
  messageSpoolUsageTarget: { type: int }
  messageReceiveRateTarget: { type: int, since: "2.11" }
  activationMessageCountTarget: { type: int, since: "2.8" }
  activationMessageSpoolUsageTarget: { type: int, since: "2.8" }
  activationMessageReceiveRateTarget: { type: int, since: "2.11" }
metrics:
  - { when: messageCountTarget > 0, is: backlog, target: messageCountTarget }
  - when: messageSpoolUsageTarget > 0
    target: messageSpoolUsageTarget
    activation: activationMessageSpoolUsageTarget
  - { is: rate, target: messageReceiveRateTarget, activation: activationMessageReceiveRateTarget }
conditions:
  username-variable-empty:
    until: "2.14"
    when: username && username == ''
    at: username
    invalid: "`usernameFromEnv` names a variable that is empty or not defined"
    help: define the variable, or remove `usernameFromEnv` and supply `username` through the authentication
  password-variable-empty:
    until: "2.14"
    when: password && password == ''
    at: password
    invalid: "`passwordFromEnv` names a variable that is empty or not defined"
    help: define the variable, or remove `passwordFromEnv` and supply `password` through the authentication
  no-target:
    when: messageCountTarget < 1 && messageSpoolUsageTarget < 1 && messageReceiveRateTarget < 1
    at: [messageCountTarget, messageSpoolUsageTarget, messageReceiveRateTarget]
    missing: the trigger has no target above 0
    help: set `messageCountTarget`, `messageSpoolUsageTarget` (in megabytes) or `messageReceiveRateTarget`
