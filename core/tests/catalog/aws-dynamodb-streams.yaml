valid:
  identity: aws
  metadata: { awsRegion: eu-north-1, tableName: orders }
cases:
  - { metadata: { tableName: null }, expect: [missing tableName] }
  - { metadata: { shardCount: few }, expect: [invalid shardCount] }
  - { version: "2.16", metadata: { shardCount: few } }
  - { metadata: { awsEndpoint: "dynamodb.test:4566" }, expect: [aws-endpoint-url] }
