summary: The result of a Google Cloud Spanner query.
since: "2.21"
include: [gcp]
parameters:
  projectId: { required: true }
  instanceId: { required: true }
  databaseId: { required: true }
  query: { required: true }
  targetValue: { target: true, type: float, default: 5, above: 0 }
  activationValue: { type: float }
