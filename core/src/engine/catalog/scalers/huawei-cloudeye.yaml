summary: A Huawei Cloud Eye metric.
before: { "2.18": { parser: plain } }
parameters:
  namespace: { required: true }
  metricName: { required: true }
  dimensionName: { required: true }
  dimensionValue: { required: true }
  metricFilter:
    values: [average, max, min, sum]
    default: average
    before: { "2.18": { values: null } }
  metricPeriod: { default: 300 }
  # Older releases only log a number that they cannot parse.
  targetMetricValue: { target: true, type: float, required: true, before: { "2.18": { type: string } } }
  activationTargetMetricValue: { type: float, since: "2.8", before: { "2.18": { type: string } } }
  minMetricValue: { type: float, before: { "2.18": { type: string, required: true } } }
  metricCollectionTime: { type: int, default: 300, before: { "2.18": { type: string } } }
  # Since 2.18 KEDA declares these, but does not check them.
  IdentityEndpoint: { from: [auth], before: { "2.18": { required: true } } }
  ProjectID: { from: [auth], before: { "2.18": { required: true } } }
  DomainID: { from: [auth], before: { "2.18": { required: true } } }
  Domain: { from: [auth], before: { "2.18": { required: true } } }
  Region: { from: [auth], before: { "2.18": { required: true } } }
  AccessKey: { from: [auth], before: { "2.18": { required: true } } }
  SecretKey: { from: [auth], credential: true, before: { "2.18": { required: true } } }
  Cloud: { from: [auth], default: myhuaweicloud.com }
retired:
  # KEDA has called it deprecated since 2.8, but required it up to 2.17.
  metadata.minMetricValue:
    deprecated: "2.18"
    removed: "2.20"
    refused: true
    instead: rename it to `activationTargetMetricValue`
    rewrite: { to: activationTargetMetricValue }
