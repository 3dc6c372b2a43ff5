valid:
  metadata: { host: "https://api.solarwinds.example", metricName: jobs.waiting, aggregation: MAX, intervalS: "120", targetValue: "9" }
  auth: { apiToken: t }
cases:
  - { metadata: { host: api.solarwinds.example, aggregation: max }, expect: [invalid host, invalid aggregation] }
  - { metadata: { metricName: null, intervalS: 2m }, expect: [missing metricName, invalid intervalS] }
