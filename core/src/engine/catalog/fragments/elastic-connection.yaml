# How to reach Elasticsearch: in Elastic Cloud, or at addresses of your own.
parameters:
  addresses: { from: [auth, metadata], list: ",", address: true }
  username: { from: [auth, metadata] }
  password:
    from: [auth, env, metadata]
    credential: true
    before: { "2.16": { from: [auth, env] } }
  cloudID: { from: [auth, metadata], since: "2.9" }
  apiKey: { from: [auth, metadata], credential: true, since: "2.9" }
  unsafeSsl: { type: bool, before: { "2.16": { parser: keyed } } }
let:
  # Older releases look at `apiKey` only beside `cloudID`, and at the login only beside `addresses`.
  elasticCloud: cloudID || (apiKey && !before(2.16))
  selfHosted: addresses || ((username || password) && !before(2.16))
conditions:
  elastic-no-cluster:
    when: "!elasticCloud && !selfHosted"
    at: [addresses, cloudID]
    missing: the trigger does not say where Elasticsearch is
    help: give `addresses` with `username` and `password`, or `cloudID` with `apiKey`
  elastic-two-clusters:
    when: elasticCloud && selfHosted
    at: cloudID
    conflict: "`cloudID` and `apiKey` cannot be combined with `addresses`, `username` or `password`"
    help: keep `cloudID` and `apiKey` for Elastic Cloud, or the other three for a cluster of your own
  elastic-cloud:
    when: elasticCloud && !selfHosted
    require: [cloudID, apiKey]
    because: Elastic Cloud needs both `cloudID` and `apiKey`
  elastic-login:
    since: "2.16"
    when: addresses && !elasticCloud
    require: [username, password]
    because: "`addresses` is given"
  elastic-cloud-id:
    when: cloudID && !selfHosted && !matches(cloudID, '^[^:]*:[^:]+$')
    at: cloudID
    invalid: "`cloudID` is not of the form `name:base64`"
    help: copy the whole Cloud ID from the deployment's page in Elastic Cloud
  elastic-scheme:
    when: addresses && !elasticCloud && !matches(addresses, '(?i)https?://')
    at: addresses
    invalid: "`addresses` has no HTTP or HTTPS URL"
    help: write URLs such as `https://elasticsearch.search:9200`, with commas between them
  elastic-line-break:
    when: newline(addresses)
    at: addresses
    invalid: "`addresses` starts or ends with a line break, which this KEDA does not remove"
    help: store the value without one; `echo` adds it unless given `-n`
