summary: Messages in an Amazon SQS queue.
before: { "2.17": { parser: plain } }
include: [aws-service]
parameters:
  queueURL: { from: [metadata, env], required: true }
  # Older releases fall back on the default when they cannot parse one of these.
  queueLength: { target: true, type: int, default: 5, before: { "2.17": { type: string } } }
  activationQueueLength: { type: int, since: "2.8", before: { "2.17": { type: string } } }
  scaleOnInFlight: { type: bool, default: true, since: "2.8", before: { "2.17": { type: string } } }
  scaleOnDelayed: { type: bool, since: "2.12", before: { "2.17": { type: string } } }
metrics:
  - when: "(before(2.17) && scaleOnInFlight in ['true', 'True', '1']) || (!before(2.17) && scaleOnInFlight == true)"
    is: backlog
    inHand: true
    switch: 'set `scaleOnInFlight: "false"`'
  - { is: backlog, inHand: false, switch: remove `scaleOnInFlight` }
conditions:
  queue-url:
    # Whatever is not a URL is taken as the queue's name.
    when: >-
      queueURL && is(queueURL, request-uri)
      && !matches(queueURL, '^([A-Za-z][A-Za-z0-9+.-]*://[^/?]*)?/[^/?]*/[^/?]+(\?.*)?$')
    at: queueURL
    invalid: the path of `queueURL` is not `/ACCOUNT/QUEUE`
    help: write `https://sqs.REGION.amazonaws.com/ACCOUNT/QUEUE`, or the queue's name alone; an ARN does not work
