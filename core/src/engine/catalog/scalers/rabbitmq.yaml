summary: The length or message rate of a RabbitMQ queue.
before: { "2.16": { parser: keyed } }
include:
  - { fragment: client-cert, when: "!before(2.16) || tls == 'enable'", since: "2.10" }
  - { fragment: shared-auth-keys, since: "2.21" }
clouds: [azure]
parameters:
  host:
    from: [metadata, auth, env]
    required: true
    address: true
    before: { "2.16": { from: [auth, metadata, env], parser: deferred } }
  protocol: { from: [metadata, auth], values: [auto, amqp, http], default: auto }
  vhostName: { from: [metadata, auth], since: "2.1", before: { "2.17": { from: [metadata] } } }
  queueName: { required: true }
  mode:
    since: "2.2"
    values: [QueueLength, MessageRate, DeliverGetRate, PublishedToDeliveredRatio, ExpectedQueueConsumptionTime]
    when: hasMode
    before: { "2.18": { values: [QueueLength, MessageRate] } }
  value: { target: true, type: float, since: "2.2" }
  activationValue: { type: float, since: "2.8", before: { "2.16": { when: mode || queueLength } } }
  queueLength: { type: float }
  useRegex: { type: bool, since: "2.4" }
  operation: { default: sum, since: "2.4" }
  pageSize: { type: int, default: 100, min: 1, since: "2.5" }
  excludeUnacknowledged: { type: bool, since: "2.8" }
  timeout: { type: duration, since: "2.5", before: { "2.18": { type: int } } }
  unsafeSsl: { type: bool, since: "2.11" }
  tls:
    since: "2.10"
    from: [auth]
    values: [enable, disable]
    default: disable
    before: { "2.16": { parser: keyed-trimmed } }
  username: { from: [auth, env], since: "2.16" }
  password: { from: [auth, env], credential: true, since: "2.16" }
  workloadIdentityResource: { from: [auth], since: "2.11", before: { "2.16": { parser: plain } } }
  oauthTokenURI: { from: [auth], address: true, since: "2.20" }
  clientID: { from: [auth], since: "2.20" }
  clientSecret: { from: [auth], credential: true, since: "2.20" }
  scopes: { from: [auth], aliases: [scope], since: "2.20" }
  endpointParams: { from: [auth], type: query, since: "2.20" }
let:
  amqp: protocol == 'amqp' || (protocol == 'auto' && scheme(host) in ['amqp', 'amqps'])
  oauth: oauthTokenURI || clientID || clientSecret
  # From 2.16 a zero, or the mode `Unknown`, is the same as leaving the parameter out.
  hasMode: mode && (before(2.16) || mode != 'Unknown')
  hasValue: value && (before(2.16) || value != 0)
  hasQueueLength: queueLength && (before(2.16) || queueLength != 0)
metrics:
  - { when: mode == 'MessageRate', is: rate }
  - { when: mode == 'DeliverGetRate' }
  - { when: "mode in ['PublishedToDeliveredRatio', 'ExpectedQueueConsumptionTime']", is: level }
  - when: excludeUnacknowledged == true
    is: backlog
    inHand: false
    target: [queueLength, value]
    defaultTarget: 20
    switch: remove `excludeUnacknowledged`
  - when: amqp
    is: backlog
    inHand: false
    target: [queueLength, value]
    defaultTarget: 20
    switch: point `host` at the management API
  - is: backlog
    inHand: true
    target: [queueLength, value]
    defaultTarget: 20
    switch: 'set `excludeUnacknowledged: "true"`'
conditions:
  host-line-break:
    until: "2.15"
    when: protocol != 'http' && newline(host)
    at: host
    invalid: "`host` holds a line break, which this scaler does not trim"
    help: store the value without it, as `printf %s` and `echo -n` write it
  host-scheme:
    when: host && !newline(host) && protocol == 'auto' && !(scheme(host) in ['amqp', 'amqps', 'http', 'https'])
    at: host
    invalid: "`host` is not a valid `amqp://`, `amqps://`, `http://` or `https://` URL"
    help: write it as `amqp://user:password@rabbitmq.namespace:5672/vhost`, and percent-encode the password
  amqp-host-scheme:
    when: host && !newline(host) && protocol == 'amqp' && !(scheme(host) in ['amqp', 'amqps'])
    at: host
    conflict: "`protocol` is `amqp`, and `host` is not a valid `amqp://` or `amqps://` URL"
    help: correct `host`, or remove `protocol` so that it follows from the URL
  mode-without-value:
    since: "2.2"
    when: hasMode && !hasQueueLength
    require: [value]
    because: "`mode` is set"
  value-without-mode:
    since: "2.2"
    when: hasValue && !hasMode && !hasQueueLength
    at: mode
    missing: "`value` is set, and no `mode` says what it measures"
    help: "add `mode: QueueLength`, or `mode: MessageRate`"
  value-zero:
    since: "2.16"
    when: hasMode && value && value == 0 && !hasQueueLength
    at: value
    invalid: "`value` is 0"
    help: set the target for one replica, above 0
  two-targets:
    since: "2.2"
    when: hasQueueLength && (hasMode || hasValue)
    at: queueLength
    conflict: "`queueLength` cannot be used together with `mode` or `value`"
    help: remove `queueLength`
  mode-needs-http:
    since: "2.2"
    when: amqp && hasMode && mode != 'QueueLength'
    at: mode
    conflict: this `mode` needs RabbitMQ's management API, and the trigger connects over AMQP
    help: "point `host` at the management API (`http://…:15672`), or use `mode: QueueLength`"
  regex-needs-http:
    when: amqp && useRegex == true
    at: useRegex
    conflict: "`useRegex` needs RabbitMQ's management API, and the trigger connects over AMQP"
    help: point `host` at the management API (`http://…:15672`), or remove `useRegex`
  unacknowledged-needs-http:
    when: amqp && excludeUnacknowledged == true
    at: excludeUnacknowledged
    conflict: "`excludeUnacknowledged` needs RabbitMQ's management API, and the trigger connects over AMQP"
    help: remove it, since the count over AMQP already leaves unacknowledged messages out
  # From 2.16 KEDA checks `timeout` only beside `mode`.
  timeout-needs-http:
    when: amqp && timeout && (before(2.16) || (hasMode && timeout != 0))
    at: timeout
    conflict: "`timeout` applies only to RabbitMQ's management API, and the trigger connects over AMQP"
    help: remove `timeout`
  timeout-not-positive:
    until: "2.17"
    when: "!amqp && timeout && ((before(2.16) && timeout <= 0) || (hasMode && timeout < 0))"
    at: timeout
    invalid: "`timeout` must be above 0"
    help: write it in milliseconds, or remove it to use KEDA's default
  identity-needs-http:
    when: amqp && workloadIdentityResource
    at: workloadIdentityResource
    conflict: a workload identity works only with RabbitMQ's management API, and the trigger connects over AMQP
    help: point `host` at the management API (`https://…`), or remove `workloadIdentityResource`
  username-without-password: { since: "2.16", when: username, require: [password], because: "`username` is given" }
  password-without-username: { since: "2.16", when: password, require: [username], because: "`password` is given" }
  oauth-incomplete:
    since: "2.20"
    when: oauth
    require: [oauthTokenURI, clientID, clientSecret]
    because: the authentication has other OAuth2 parameters
  oauth-needs-http:
    since: "2.20"
    when: oauth && amqp
    at: host
    conflict: OAuth2 works only with RabbitMQ's management API, and the trigger connects over AMQP
    help: point `host` at the management API (`https://…`), or use a username and password
  oauth-with-other-login:
    since: "2.20"
    when: oauth && ((username && password) || workloadIdentityResource)
    at: clientID
    conflict: OAuth2 cannot be used together with `username` and `password`, or with `workloadIdentityResource`
    help: keep one way to log in
  unknown-operation:
    when: useRegex == true && !(operation in ['sum', 'avg', 'max'])
    at: operation
    advice: "`operation` is not one that KEDA knows, so a poll that matches any queue will fail"
    help: use `sum`, `avg` or `max`
retired:
  metadata.queueLength:
    deprecated: "2.2"
    instead: "use `mode: QueueLength`, with the number as `value`"
    rewrite:
      to: value
      set: { mode: QueueLength }
      when: "queueLength != 0 && !mode && !value && !timeout"
legacy: { apiHost: host, includeUnacked: protocol }
