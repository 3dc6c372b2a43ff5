valid:
  metadata: { timezone: Europe/Oslo, start: "0 7 * * MON-FRI", end: "30 18 * * 1-5", desiredReplicas: "4" }
cases:
  - { metadata: { start: "0 0 7 * * *" }, expect: [invalid start] }
  - { metadata: { end: "0 24 * * *" }, expect: [invalid end] }
  - { metadata: { end: "0 7 * * MON-FRI" }, expect: [empty-window] }
  - { metadata: { desiredReplicas: "0" }, expect: [zero-replicas] }
  - { version: "2.15", metadata: { desiredReplicas: "0" } }
  - { metadata: { timezone: Oslo }, expect: [timezone] }
  - { metricType: Value, formula: true }
  - { metricType: AverageValue }
