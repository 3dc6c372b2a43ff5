valid:
  metadata: { awsRegion: eu-north-1, queueURL: "https://sqs.eu-north-1.amazonaws.com/111122223333/orders" }
  auth: { awsRoleArn: "arn:aws:iam::111122223333:role/keda" }
cases:
  - { metadata: { queueURL: orders } }
  - { metadata: { queueURL: "https://sqs.eu-north-1.amazonaws.com/orders" }, expect: [queue-url] }
  - { metadata: { queueURL: "arn:aws:sqs:eu-north-1:111122223333:orders" }, expect: [queue-url] }
  - { metadata: { queueURL: null }, env: { queueURL: "http://sqs.test:4566/000000000000/orders" } }
  - { metadata: { scaleOnInFlight: "no" }, expect: [invalid scaleOnInFlight] }
  - { version: "2.16", metadata: { scaleOnInFlight: "no" } }
  - { auth: { awsRoleArn: null }, expect: [aws-no-credentials] }
  - { auth: { awsRoleArn: null }, identity: aws }
  - { auth: { awsRoleArn: null }, identity: aws-eks }
  - { auth: { awsRoleArn: null }, metadata: { identityOwner: operator } }
  - { auth: { awsRoleArn: null }, metadata: { identityOwner: workload }, expect: [aws-identity-owner] }
  - { auth: { awsRoleArn: null, awsAccessKeyId: id, awsSecretAccessKey: opensesame } }
  - { auth: { awsRoleArn: null }, env: { awsAccessKeyID: id, awsSecretAccessKey: opensesame } }
  - { auth: { awsRoleArn: null, awsAccessKeyID: id }, expect: [aws-secret-key] }
  - { auth: { awsRoleArn: null, awsSecretAccessKey: opensesame }, expect: [aws-key-id] }
  - auth: { awsRoleArn: null, awsSecretAccessKey: opensesame }
    metadata: { awsAccessKeyID: id }
    expect: [aws-keys-apart]
  - auth: { awsRoleArn: null, awsAccessKeyID: id }
    env: { awsAccessKeyID: id, awsSecretAccessKey: opensesame }
    expect: [aws-keys-apart]
  - version: "2.18"
    auth: { awsRoleArn: null, awsAccessKeyID: id }
    env: { awsAccessKeyID: id, awsSecretAccessKey: opensesame }
  - { metadata: { awsRegion: eu-west1 }, expect: [aws-region-form] }
