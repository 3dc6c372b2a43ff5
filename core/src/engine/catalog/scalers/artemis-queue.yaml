summary: Messages in an ActiveMQ Artemis queue.
before: { "2.15": { parser: plain } }
include: [{ fragment: client-cert, since: "2.18" }]
parameters:
  managementEndpoint: { address: true }
  brokerName: {}
  brokerAddress: {}
  queueName: {}
  restApiTemplate: { type: request-uri, http: true }
  queueLength: { target: true, type: int, default: 10, before: { "2.15": { parser: keyed } } }
  activationQueueLength:
    type: int
    default: 10
    since: "2.8"
    before: { "2.15": { default: null, parser: keyed } }
  corsHeader: { since: "2.3" }
  username:
    from: [auth, metadata, env]
    required: true
    before: { "2.15": { from: [auth, metadata] } }
  password:
    from: [auth, metadata, env]
    required: true
    credential: true
    # Older releases first try the metadata's value as the name of a variable.
    before: { "2.15": { from: [auth, metadata], credential: false } }
  unsafeSsl: { type: bool, since: "2.18" }
metrics:
  - { is: backlog, inHand: true }
conditions:
  queue-location:
    when: "!restApiTemplate"
    require: [managementEndpoint, brokerName, brokerAddress, queueName]
    because: there is no `restApiTemplate`
  template-names:
    when: >-
      restApiTemplate && !like(restApiTemplate, '*%*')
      && !(matches(restApiTemplate, '[:,&]broker=([^",/]|"[^"])')
      && matches(restApiTemplate, '[:,&]address=([^",/]|"[^"])')
      && matches(restApiTemplate, '[:,&]queue=([^",/]|"[^"])'))
    at: restApiTemplate
    invalid: "`restApiTemplate` does not name the broker, the address and the queue"
    help: >-
      end the URL with
      `org.apache.activemq.artemis:broker="BROKER",component=addresses,address="ADDRESS",subcomponent=queues,routing-type="anycast",queue="QUEUE"/MessageCount`
  management-endpoint-with-scheme:
    when: "!restApiTemplate && like(managementEndpoint, '*://*')"
    at: managementEndpoint
    unusable: "`managementEndpoint` has a scheme, and KEDA expects only a host and a port"
    help: write it as `artemis.namespace:8161`
