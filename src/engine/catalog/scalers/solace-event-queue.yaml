summary: The backlog, size or receive rate of a Solace queue.
since: "2.4"
before: { "2.15": { parser: plain } }
parameters:
  solaceSempBaseURL: { list: ",", required: true, address: true }
  messageVpn: { required: true }
  queueName: { required: true }
  username: { from: [auth, metadata, env], required: true }
  password: { from: [auth, metadata, env], required: true, credential: true }
  messageCountTarget: { type: int }
  messageSpoolUsageTarget: { type: int }
  messageReceiveRateTarget: { type: int, since: "2.11" }
  activationMessageCountTarget: { type: int, since: "2.8" }
  activationMessageSpoolUsageTarget: { type: int, since: "2.8" }
  activationMessageReceiveRateTarget: { type: int, since: "2.11" }
conditions:
  username-variable-empty:
    until: "2.14"
    when: metadata.username && metadata.usernameFromEnv && !env.username && !auth.username
    at: username
    conflict: "`usernameFromEnv` wins over `username`, and its variable is empty or not defined"
    help: define the variable, or remove `usernameFromEnv`
  password-variable-empty:
    until: "2.14"
    when: metadata.password && metadata.passwordFromEnv && !env.password && !auth.password
    at: password
    conflict: "`passwordFromEnv` wins over `password`, and its variable is empty or not defined"
    help: define the variable, or remove `passwordFromEnv`
  no-target:
    when: messageCountTarget < 1 && messageSpoolUsageTarget < 1 && messageReceiveRateTarget < 1
    at: [messageCountTarget, messageSpoolUsageTarget, messageReceiveRateTarget]
    missing: the trigger has no target above 0
    help: set `messageCountTarget`, `messageSpoolUsageTarget` (in megabytes) or `messageReceiveRateTarget`
