summary: Jobs in a Beanstalkd tube.
since: "2.16"
parameters:
  server: { required: true, address: true }
  tube: { required: true }
  value: { target: true, type: float, required: true }
  activationValue: { type: float }
  includeDelayed: { type: bool }
  timeout: { type: duration, default: 30, before: { "2.18": { type: uint } } }
metrics:
  - { is: backlog, inHand: true }
conditions:
  server-port:
    when: server && !is(server, host-port)
    at: server
    unusable: "`server` is not of the form `HOST:PORT`, so KEDA cannot connect"
    help: write an address such as `beanstalkd.jobs:11300`, with no scheme
