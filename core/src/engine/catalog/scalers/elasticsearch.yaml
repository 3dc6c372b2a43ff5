summary: The result of an Elasticsearch query or search template.
since: "2.5"
before: { "2.16": { parser: plain } }
include: [elastic-connection]
parameters:
  index: { from: [auth, metadata], list: ";", required: true }
  searchTemplateName: { from: [auth, metadata], before: { "2.16": { required: true } } }
  parameters: { list: ";" }
  query: { from: [auth, metadata], since: "2.16" }
  valueLocation: { from: [auth, metadata], required: true }
  targetValue:
    target: true
    from: [auth, metadata]
    type: float
    required: true
    before: { "2.16": { when: "!formula" } }
  activationTargetValue: { type: float, since: "2.8", before: { "2.16": { parser: keyed } } }
  ignoreNullValues: { type: bool, since: "2.17" }
conditions:
  no-search:
    since: "2.16"
    when: "!searchTemplateName && !query"
    at: [searchTemplateName, query]
    missing: the trigger does not say what to search for
    help: set `searchTemplateName` or `query`
  two-searches:
    when: searchTemplateName && query
    at: query
    conflict: "`searchTemplateName` and `query` are both set"
    help: keep one of them
  login-without-addresses:
    when: selfHosted && !elasticCloud && !addresses
    at: addresses
    advice: the trigger has a login but no `addresses`, so KEDA looks for Elasticsearch in its own pod
    help: set `addresses` to the cluster's URLs
