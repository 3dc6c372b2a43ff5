valid:
  version: "2.16"
  metadata: { natsServerMonitoringEndpoint: "stan.bus:8222", queueGroup: packers, durableName: packing, subject: orders }
cases:
  - { metadata: { durableName: null, lagThreshold: "" }, expect: [missing durableName, invalid lagThreshold] }
  - { auth: { tls: enable, cert: c } }
  - { metadata: { useHttps: "true" }, auth: { tls: enable, cert: c }, expect: [cert-without-key] }
