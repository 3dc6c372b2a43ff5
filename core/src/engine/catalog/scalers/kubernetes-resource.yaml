summary: A number in a ConfigMap or Secret.
since: "2.19"
parameters:
  resourceKind: { values: [ConfigMap, Secret], required: true }
  resourceName: { required: true }
  key: { required: true }
  format: { values: [number, json, yaml], default: number }
  valueLocation: {}
  valueType: { values: [float64, int64, quantity], default: float64 }
  targetValue: { type: float, required: true }
  activationTargetValue: { type: float }
metrics:
  - { target: targetValue }
conditions:
  target-not-positive:
    when: targetValue && targetValue <= 0 && !formula
    at: targetValue
    invalid: "`targetValue` must be above 0"
    help: set the target for one replica
  document-needs-location:
    when: format in ['json', 'yaml']
    require: [valueLocation]
    because: "`format` is `json` or `yaml`"
  number-with-location:
    when: format == 'number' && valueLocation
    at: valueLocation
    conflict: "`valueLocation` is a path in a document, and `format` is `number`, the default"
    help: set `format` to `json` or `yaml`, or remove `valueLocation`
