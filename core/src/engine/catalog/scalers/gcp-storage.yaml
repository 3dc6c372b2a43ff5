summary: Objects in a Google Cloud Storage bucket.
since: "2.7"
before: { "2.18": { parser: keyed } }
include: [gcp]
parameters:
  bucketName: { required: true, before: { "2.18": { parser: plain } } }
  targetObjectCount: { target: true, type: int, default: 100, min: 1, before: { "2.18": { min: null } } }
  activationTargetObjectCount: { type: int, min: 0, since: "2.8", before: { "2.18": { min: null } } }
  maxBucketItemsToScan: { type: int, default: 1000, min: 1, before: { "2.18": { min: null } } }
  blobPrefix: { since: "2.9" }
  blobDelimiter: { since: "2.9" }
metrics:
  - { is: backlog }
conditions:
  key-json:
    when: >-
      identity != 'gcp' && ((GoogleApplicationCredentials && !like(GoogleApplicationCredentials, '*{*'))
      || (!GoogleApplicationCredentials && credentials && (credentials != '' || before(2.15)) && !like(credentials, '*{*')))
    at: GoogleApplicationCredentials
    invalid: the Google Cloud credentials are not a JSON key
    help: supply the contents of the service account's key file, not its path, and not encoded twice
