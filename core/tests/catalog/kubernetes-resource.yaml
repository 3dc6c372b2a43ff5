valid:
  metadata: { resourceKind: ConfigMap, resourceName: demand, key: seats, targetValue: "25" }
cases:
  - { metadata: { resourceKind: configmap, key: null }, expect: [invalid resourceKind, missing key] }
  - { metadata: { targetValue: "0" }, expect: [target-not-positive] }
  - { metadata: { targetValue: "0" }, formula: true }
  - { metadata: { format: yaml }, expect: [document-needs-location] }
  - { metadata: { valueLocation: booked.today }, expect: [number-with-location] }
