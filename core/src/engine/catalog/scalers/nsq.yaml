summary: The depth of an NSQ channel.
since: "2.17"
parameters:
  nsqLookupdHTTPAddresses: { from: [metadata, env], list: ",", required: true, address: true }
  topic: { from: [metadata, env], required: true }
  channel: { from: [metadata, env], required: true }
  depthThreshold: { from: [metadata, env], type: int, default: 10, min: 1 }
  activationDepthThreshold: { from: [metadata, env], type: int, default: 0, min: 0 }
  useHttps: { from: [metadata, env], type: bool }
  unsafeSsl: { from: [metadata, env], type: bool }
metrics:
  - { is: backlog, inHand: true, target: depthThreshold }
