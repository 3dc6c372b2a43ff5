summary: A metric of a Google Cloud Pub/Sub subscription or topic.
deprecated: "2.18"
instead: use the `prometheus` scaler with Google Cloud's PromQL endpoint; see https://keda.sh/blog/2025-09-15-gcp-deprecations
before: { "2.18": { parser: keyed } }
include: [gcp-monitoring]
parameters:
  subscriptionName:
    from: [metadata, env]
    before: { "2.18": { parser: plain }, "2.14": { from: [metadata] }, "2.13": { required: true } }
  topicName:
    from: [metadata, env]
    since: "2.13"
    before: { "2.18": { parser: plain }, "2.14": { from: [metadata] } }
  mode: { default: SubscriptionSize, since: "2.5" }
  value: { target: true, type: float, default: 10, since: "2.5" }
  activationValue: { type: float, since: "2.8" }
  aggregation: { since: "2.13" }
  timeHorizon: { type: duration, since: "2.15", before: { "2.18": { type: string } } }
  valueIfNull:
    type: float
    since: "2.15"
    when: metadata.valueIfNull != 'null'
    before: { "2.18": { parser: plain, when: null } }
  subscriptionSize: { type: int, before: { "2.18": { type: float } } }
let:
  # Up to 2.17 a key counts even when it is empty.
  subscriptionKey: written(subscriptionName) || (!before(2.14) && written(subscriptionNameFromEnv))
  topicKey: written(topicName) || (!before(2.14) && written(topicNameFromEnv))
metrics:
  - when: "mode in ['SubscriptionSize', 'NumUndeliveredMessages']"
    is: backlog
    inHand: true
    target: [subscriptionSize, value]
  - { when: mode == 'OldestUnackedMessageAge', is: level }
conditions:
  no-resource:
    since: "2.13"
    when: "!subscriptionName && !topicName"
    at: [subscriptionName, topicName]
    missing: the trigger names neither a subscription nor a topic
    help: set `subscriptionName` or `topicName`
  two-resources:
    since: "2.13"
    when: (subscriptionName && topicName) || (before(2.18) && subscriptionKey && topicKey)
    at: topicName
    conflict: the trigger names both a subscription and a topic
    help: keep one of them, or write a trigger for each
  name-twice:
    since: "2.14"
    until: "2.17"
    when: >-
      (written(subscriptionName) && written(subscriptionNameFromEnv))
      || (written(topicName) && written(topicNameFromEnv))
    conflict: the subscription or topic is named both directly and through `FromEnv`
    help: keep one of the two keys
retired:
  metadata.subscriptionSize:
    deprecated: "2.5"
    removed: "2.20"
    refused: true
    instead: "set `mode: SubscriptionSize`, and move the number to `value`"
    rewrite:
      to: value
      set: { mode: SubscriptionSize }
      when: "!mode && !topicName && metadata.subscriptionSize != '0'"
