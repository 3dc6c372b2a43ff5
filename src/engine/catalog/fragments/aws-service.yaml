include: [aws]
parameters:
  awsRegion:
    from: [metadata, auth]
    required: true
    before: { "2.17": { from: [metadata] } }
  awsEndpoint: { address: true, since: "2.9" }
