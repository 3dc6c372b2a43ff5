valid:
  identity: aws
  metadata: { awsRegion: eu-north-1, streamName: clicks }
cases:
  - { metadata: { streamName: null }, expect: [missing streamName] }
  - { metadata: { awsRegion: null }, auth: { awsRegion: eu-north-1 } }
  - { version: "2.16", metadata: { awsRegion: null }, auth: { awsRegion: eu-north-1 }, expect: [missing awsRegion] }
