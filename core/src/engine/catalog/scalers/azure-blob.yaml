summary: Blobs in an Azure Storage container.
before: { "2.19": { parser: plain } }
include: [azure-storage]
parameters:
  blobContainerName: { required: true }
  connection:
    from: [auth, auth.connectionFromEnv, env, metadata]
    credential: true
    before: { "2.19": { from: [auth, env] } }
  blobCount: { target: true, type: int, default: 5, before: { "2.19": { parser: keyed } } }
  activationBlobCount: { type: int, since: "2.8", before: { "2.19": { parser: keyed } } }
  blobPrefix: {}
  blobDelimiter: { default: / }
  recursive: { type: bool, since: "2.7" }
  globPattern: { since: "2.7" }
metrics:
  - { is: backlog }
conditions:
  glob:
    when: globPattern && matches(globPattern, '^[^\\\[]*\[(\\.|[^\]\\])*$|^[^\\\[]*\[\]')
    at: globPattern
    invalid: "`globPattern` has a `[` that opens no complete set of characters"
    help: close the set with `]`, or write `\[` for the character itself
