valid:
  metadata: { host: "https://splunk.logs:8089", savedSearchName: waiting, valueField: total, targetValue: "25", activationValue: "0" }
  auth: { username: keda, apiToken: t }
cases:
  - { metadata: { activationValue: null, targetValue: "2.5" }, expect: [missing activationValue, invalid targetValue] }
  - { auth: { password: p }, expect: [token-and-password] }
