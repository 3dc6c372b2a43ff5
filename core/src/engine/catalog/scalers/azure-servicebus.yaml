summary: Messages in an Azure Service Bus queue or subscription.
before: { "2.17": { parser: keyed } }
include: [azure-identity, azure-endpoint-suffix]
parameters:
  queueName: {}
  topicName: {}
  subscriptionName: {}
  namespace: {}
  connection: { from: [auth, env], credential: true, before: { "2.17": { parser: plain } } }
  # Older releases fall back on the default when this is not a number.
  messageCount: { target: true, type: int, default: 5, before: { "2.17": { type: string } } }
  activationMessageCount: { type: int, since: "2.8" }
  useRegex: { type: bool, since: "2.9" }
  operation:
    values: [sum, max, avg]
    default: sum
    since: "2.9"
    before: { "2.17": { when: useRegex == true } }
let:
  # A connection string carries its own endpoint.
  readsCloud: azureIdentity
metrics:
  - { is: backlog, inHand: true }
conditions:
  connection:
    when: noIdentity
    require: [connection]
    because: the trigger has no `azure-workload` identity
  namespace:
    when: azureIdentity
    require: [namespace]
    because: the trigger signs in with a pod identity
  no-entity:
    when: "!queueName && !topicName"
    at: [queueName, topicName]
    missing: the trigger names neither a queue nor a topic
    help: set `queueName`, or `topicName` with `subscriptionName`
  queue-and-topic:
    when: queueName && (topicName || subscriptionName)
    at: queueName
    conflict: "`queueName` cannot be combined with `topicName` or `subscriptionName`"
    help: keep either the queue, or the topic with its subscription
  subscription:
    when: topicName && !queueName
    require: [subscriptionName]
    because: "`topicName` is given"
  queue-regex:
    when: useRegex == true && queueName && !is(queueName, regex)
    at: queueName
    invalid: "`useRegex` is true, and `queueName` is not a regular expression"
    help: write one in Go's syntax, such as `orders-.*`
  subscription-regex:
    when: useRegex == true && subscriptionName && !is(subscriptionName, regex)
    at: subscriptionName
    invalid: "`useRegex` is true, and `subscriptionName` is not a regular expression"
    help: write one in Go's syntax, such as `billing-.*`
legacy: { queueLength: messageCount }
