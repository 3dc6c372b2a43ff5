valid:
  metadata: { queueName: orders }
  auth: { connection: "Endpoint=sb://shop.example/" }
cases:
  - { auth: { connection: null }, expect: [connection] }
  - { identity: azure-workload, expect: [namespace] }
  - { metadata: { cloud: Private } }
  - { identity: azure-workload, metadata: { namespace: shop, cloud: Private }, expect: [azure-private-suffix] }
  - { metadata: { queueName: null }, expect: [no-entity] }
  - { metadata: { subscriptionName: billing }, expect: [queue-and-topic] }
  - { metadata: { queueName: null, topicName: sales }, expect: [subscription] }
  - { metadata: { useRegex: "true", queueName: "orders-.*" } }
  - { metadata: { useRegex: "true", queueName: "orders-(" }, expect: [queue-regex] }
  - metadata: { useRegex: "true", queueName: null, topicName: sales, subscriptionName: "*-billing" }
    expect: [subscription-regex]
  - { metadata: { operation: min }, expect: [invalid operation] }
  - { version: "2.16", metadata: { operation: min, messageCount: many } }
