summary: Messages in an Azure Storage queue.
before: { "2.16": { parser: plain } }
include: [azure-storage]
parameters:
  queueName: { required: true }
  connection:
    from: [auth, metadata, env]
    credential: true
    before: { "2.16": { from: [auth, env] } }
  queueLength: { target: true, type: int, default: 5, before: { "2.16": { parser: keyed } } }
  activationQueueLength: { type: int, since: "2.8", before: { "2.16": { parser: keyed } } }
  queueLengthStrategy:
    values: [all, visibleonly]
    default: all
    since: "2.15"
    before: { "2.16": { ignoreCase: true } }
metrics:
  - { when: before(2.15), is: backlog }
  - when: queueLengthStrategy == 'all'
    is: backlog
    inHand: true
    switch: 'set `queueLengthStrategy: visibleonly`'
  - { is: backlog, inHand: false, switch: remove `queueLengthStrategy` }
