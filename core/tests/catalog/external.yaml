valid:
  metadata: { scalerAddress: "scaler.shop:9090", metricName: carts, anything: goes }
cases:
  - { metadata: { scalerAddress: null }, expect: [missing scalerAddress] }
  - { metadata: { enableTLS: enable }, expect: [invalid enableTLS] }
  - { version: "2.16", metadata: { enableTLS: enable } }
  - { metadata: { tlsCertFile: /certs/ca.pem }, expect: [removed tlsCertFile] }
  - { version: "2.16", metadata: { tlsCertFile: /certs/ca.pem }, expect: [deprecated tlsCertFile] }
