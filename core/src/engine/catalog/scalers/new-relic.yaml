summary: The result of a New Relic query.
since: "2.6"
before: { "2.17": { parser: plain } }
parameters:
  account: { from: [auth, metadata], type: int, required: true }
  queryKey: { from: [auth, metadata], required: true, credential: true }
  region: { from: [auth, metadata], default: US }
  nrql: { required: true }
  threshold: { target: true, type: float, required: true, before: { "2.17": { when: "!formula" } } }
  activationThreshold: { type: float, since: "2.8", before: { "2.17": { parser: keyed } } }
  noDataError: { type: bool, before: { "2.17": { parser: keyed } } }
