summary: The result of an OpenSearch query or search template.
since: "2.20"
# KEDA also declares `metricName`, and overwrites whatever it is given.
parameters:
  addresses: { from: [auth, metadata], type: url, list: ",", required: true, address: true }
  index: { from: [auth, metadata], list: ";", required: true }
  query: { from: [auth, metadata] }
  searchTemplateName: { from: [auth, metadata] }
  parameters: { list: ";" }
  valueLocation: { from: [auth, metadata], required: true }
  targetValue: { target: true, from: [auth, metadata], type: float, required: true }
  activationTargetValue: { type: float }
  ignoreNullValues: { type: bool }
  username: { from: [auth, metadata] }
  password: { from: [auth, env, metadata], credential: true }
  enableTLS: { from: [metadata, auth], type: bool }
  caCert: { from: [auth, metadata] }
  clientCert: { from: [auth, metadata] }
  clientKey: { from: [auth, metadata], credential: true }
  unsafeSsl: { type: bool }
conditions:
  address-without-scheme:
    when: addresses && !like(addresses, '*://*')
    at: addresses
    invalid: "`addresses` must hold URLs"
    help: write each as `https://opensearch.namespace:9200`
  certificate-login: { when: enableTLS == true, require: [clientCert, clientKey], because: "`enableTLS` is on" }
  password-login:
    when: enableTLS == false
    require: [username, password]
    because: "`enableTLS`, which logs in with a client certificate, is off"
  no-search:
    when: "!query && !searchTemplateName"
    at: [query, searchTemplateName]
    missing: the trigger has no search to run
    help: set `query`, or `searchTemplateName`
  two-searches:
    when: query && searchTemplateName
    at: query
    conflict: "`query` and `searchTemplateName` are both set"
    help: keep one of the two
