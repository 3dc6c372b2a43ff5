summary: Messages in an ActiveMQ Classic queue.
since: "2.6"
before: { "2.15": { parser: plain } }
parameters:
  managementEndpoint: { address: true }
  brokerName: {}
  destinationName: {}
  restAPITemplate: { type: request-uri, http: true }
  targetQueueSize: { target: true, type: int, default: 10, before: { "2.15": { parser: keyed } } }
  activationTargetQueueSize: { type: int, since: "2.8", before: { "2.15": { parser: keyed } } }
  corsHeader: { since: "2.7" }
  username:
    from: [auth, env, metadata]
    required: true
    before: { "2.15": { from: [auth, metadata] } }
  password:
    from: [auth, env, metadata]
    required: true
    credential: true
    # Older releases first try the metadata's value as the name of a variable.
    before: { "2.15": { from: [auth, metadata], credential: false } }
metrics:
  - { is: backlog, inHand: true }
conditions:
  queue-location:
    when: "!restAPITemplate"
    require: [managementEndpoint, brokerName, destinationName]
    because: there is no `restAPITemplate`
  template-names:
    # KEDA decodes the path first, so an escaped one may be right.
    when: >-
      restAPITemplate && !like(restAPITemplate, '*%*')
      && !(matches(restAPITemplate, '[:,&]brokerName=[^,/]')
      && matches(restAPITemplate, '[:,&]destinationName=[^,/]'))
    at: restAPITemplate
    invalid: "`restAPITemplate` does not name both the broker and the queue"
    help: >-
      end the URL with
      `org.apache.activemq:type=Broker,brokerName=BROKER,destinationType=Queue,destinationName=QUEUE/QueueSize`
  management-endpoint-with-scheme:
    when: "!restAPITemplate && like(managementEndpoint, '*://*')"
    at: managementEndpoint
    unusable: "`managementEndpoint` has a scheme, and KEDA expects only a host and a port"
    help: write it as `activemq.namespace:8161`
