summary: Shards of an Amazon DynamoDB table's stream.
since: "2.8"
before: { "2.17": { parser: plain } }
include: [aws-service, aws-shards]
parameters:
  tableName: { required: true }
