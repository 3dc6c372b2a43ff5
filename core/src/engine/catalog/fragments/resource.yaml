parameters:
  value: { required: true, target: true }
  containerName: { since: "2.8" }
  type: { values: [Utilization, AverageValue] }
let:
  # Where both are accepted, `type` wins.
  utilization: type == 'Utilization' || (!type && metricType == 'Utilization')
  average: type == 'AverageValue' || (!type && metricType == 'AverageValue')
conditions:
  no-metric-type:
    when: metricType == '' && !metadata.type
    at: metricType
    missing: the trigger has no `metricType`, and this scaler has no default
    help: "beside `type`, set `metricType: Utilization` for a percentage of the request, or `AverageValue` for a quantity"
  two-metric-types:
    until: "2.15"
    when: type && metricType != ''
    at: type
    conflict: "`metadata.type` and `metricType` are both set"
    help: remove `metadata.type`
  utilization-not-whole:
    when: utilization && value && !is(value, atoi32)
    at: value
    invalid: with `Utilization`, `value` must be a whole percentage
    help: 'write a number such as "60", or set `metricType: AverageValue` for a quantity'
  average-not-quantity:
    when: average && value && !is(value, quantity)
    at: value
    invalid: with `AverageValue`, `value` must be a Kubernetes quantity
    help: write a quantity such as `500m` or `256Mi`
  no-positive-target:
    when: value && matches(value, '^(-[0-9]|0+([.]0*)?[A-Za-z]*$)')
    at: value
    unusable: "`value` is not above zero, so the API server refuses the HPA"
    help: set the usage that one replica should have
retired:
  metadata.type:
    deprecated: "2.7"
    removed: "2.18"
    refused: true
    instead: set the trigger's `metricType` instead
    rewrite: { to: metricType, when: "metadata.type in ['Utilization', 'AverageValue']" }
