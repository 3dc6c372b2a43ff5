valid:
  metadata: { serverURL: "http://influx.metrics:8086", query: 'from(bucket: "load")', organizationName: shop, thresholdValue: "8" }
  auth: { authToken: t }
cases:
  - { metadata: { thresholdValue: null }, expect: [no-threshold] }
  - { metadata: { thresholdValue: null }, formula: true }
  - { metadata: { thresholdValue: "0" }, expect: [threshold-zero] }
  - { metadata: { organizationName: null }, expect: [version-2] }
  - { version: "2.17", metadata: { organizationName: null }, expect: [missing organizationName] }
  - { auth: { authToken: null } }
  - { version: "2.19", auth: { authToken: null }, expect: [missing authToken] }
  - { metadata: { influxVersion: "3", database: load, metricKey: mean, queryType: flightsql } }
  - { metadata: { influxVersion: "3", database: load, queryType: Flux }, expect: [version-3, invalid queryType] }
  - { metadata: { influxVersion: "3", database: load, metricKey: mean }, auth: { authToken: null }, expect: [version-3-token] }
  - { metadata: { influxVersion: "3", database: load, metricKey: mean, serverURL: "http://influx:port" }, expect: [version-3-url] }
  - { version: "2.17", metadata: { authToken: t } }
  - { version: "2.19", metadata: { authToken: t }, expect: [deprecated authToken, two-tokens] }
  - { metadata: { authToken: t }, expect: [removed authToken] }
  - metadata: { influxVersion: "3", database: load, metricKey: mean, authToken: "" }
    auth: { authToken: null }
    expect: [version-3-token]
  - { metadata: { serverURL: "influx.data:8086" }, expect: [server-without-scheme] }
