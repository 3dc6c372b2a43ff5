summary: Tasks in a Google Cloud Tasks queue.
since: "2.12"
deprecated: "2.18"
instead: use the `prometheus` scaler with Google Cloud's PromQL endpoint; see https://keda.sh/blog/2025-09-15-gcp-deprecations
before: { "2.17": { parser: keyed } }
include: [gcp-monitoring]
parameters:
  projectID: { required: true, before: { "2.17": { parser: plain } } }
  queueName: { required: true, before: { "2.17": { parser: plain } } }
  value: { target: true, type: float, default: 100 }
  activationValue: { type: float }
  filterDuration: { type: int, since: "2.15" }
metrics:
  - { is: backlog }
