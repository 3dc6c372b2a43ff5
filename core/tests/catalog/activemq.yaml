valid:
  metadata: { managementEndpoint: "broker.mq:8161", brokerName: main, destinationName: orders }
  auth: { username: keda, password: opensesame }
cases:
  - { metadata: { brokerName: null }, expect: [queue-location] }
  - { metadata: { targetQueueSize: "2.5" }, expect: [invalid targetQueueSize] }
  - { auth: { password: null }, expect: [missing password] }
  - { auth: { password: null }, env: { password: opensesame } }
  - { version: "2.14", auth: { password: null }, env: { password: opensesame }, expect: [missing password] }
  - metadata:
      brokerName: null
      restAPITemplate: "http://broker.mq/read/mq:brokerName=main,destinationName=orders/QueueSize"
  - metadata: { restAPITemplate: "http://broker.mq/read/mq:brokerName=main/QueueSize" }
    expect: [template-names]
  - { metadata: { restAPITemplate: broker.mq }, expect: [invalid restAPITemplate] }
  - { metadata: { managementEndpoint: "http://mq:8161" }, expect: [management-endpoint-with-scheme] }
