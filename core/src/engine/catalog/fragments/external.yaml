# How to reach an external scaler.
parameters:
  scalerAddress: { required: true, address: true }
  enableTLS: { type: bool, since: "2.17" }
  unsafeSsl: { type: bool, since: "2.11" }
  caCert: { from: [auth], since: "2.11" }
  tlsClientCert: { from: [auth], since: "2.11" }
  tlsClientKey: { from: [auth], credential: true, since: "2.11" }
  tlsCertFile: {}
retired:
  metadata.tlsCertFile:
    deprecated: "2.12"
    removed: "2.17"
    instead: supply the certificate as `caCert` through a TriggerAuthentication
