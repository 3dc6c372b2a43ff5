# What the five `aws-*` scalers share.
include: [aws]
parameters:
  awsRegion:
    from: [metadata, auth]
    required: true
    before: { "2.17": { from: [metadata] } }
  awsEndpoint: { address: true, since: "2.9" }
conditions:
  aws-endpoint-url:
    when: awsEndpoint && !(scheme(awsEndpoint) in ['http', 'https'])
    at: awsEndpoint
    unusable: "`awsEndpoint` is not an HTTP or HTTPS URL, so every call to AWS fails"
    help: write a whole URL, or remove it to use the region's own endpoint
  aws-region-form:
    when: awsRegion && !awsEndpoint && !matches(awsRegion, '^[a-z]+(-[a-z]+)+-[0-9]+$')
    at: awsRegion
    advice: "`awsRegion` is not the name of an AWS region"
    help: write it as `eu-west-1`
