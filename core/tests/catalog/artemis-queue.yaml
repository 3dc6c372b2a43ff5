valid:
  metadata: { managementEndpoint: "broker.mq:8161", brokerName: main, brokerAddress: shop, queueName: orders }
  auth: { username: keda, password: opensesame }
cases:
  - { metadata: { brokerAddress: null }, expect: [queue-location] }
  - { auth: { username: null }, expect: [missing username] }
  - { auth: { cert: certificate }, expect: [cert-without-key] }
  - { version: "2.17", auth: { cert: certificate } }
  - metadata:
      queueName: null
      restApiTemplate: 'http://broker.mq/read/mq:broker="main",address="shop",queue="orders"/MessageCount'
  - metadata:
      restApiTemplate: 'http://broker.mq/read/mq:broker="main",address="shop",queue=""/MessageCount'
    expect: [template-names]
  - { metadata: { managementEndpoint: "http://mq:8161" }, expect: [management-endpoint-with-scheme] }
