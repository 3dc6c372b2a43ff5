summary: Shards of an Amazon Kinesis stream.
before: { "2.17": { parser: plain } }
include: [aws-service, aws-shards]
parameters:
  streamName: { required: true }
