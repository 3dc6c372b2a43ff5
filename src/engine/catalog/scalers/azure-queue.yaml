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
conditions:
  accurate-in-flight:
    since: "2.15"
    when: strategy == 'accurate' && queueLengthStrategy == 'all'
    advice: this metric counts messages that a Job is working on, and the `accurate` strategy does not deduct running Jobs, so each poll starts another
    help: "set `queueLengthStrategy: visibleonly`, or use the `default` strategy"
