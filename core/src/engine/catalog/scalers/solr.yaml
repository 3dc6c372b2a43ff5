summary: The number of Solr documents that match a query.
since: "2.11"
before: { "2.16": { parser: keyed } }
parameters:
  host: { required: true, http: true }
  collection: { required: true }
  query: { default: "*:*" }
  targetQueryValue: { target: true, type: float, required: true, before: { "2.16": { when: "!formula" } } }
  activationTargetQueryValue: { type: float }
  username: { from: [auth, metadata], required: true, before: { "2.16": { from: [auth] } } }
  password: { from: [auth, metadata], required: true, credential: true, before: { "2.16": { from: [auth] } } }
conditions:
  target-zero:
    since: "2.16"
    when: targetQueryValue && targetQueryValue == 0 && !formula
    at: targetQueryValue
    invalid: "`targetQueryValue` is 0"
    help: set the target for one replica, above 0
