summary: Forgejo Actions jobs waiting for a runner.
since: "2.18"
parameters:
  address: { required: true, http: true }
  token: { from: [auth, env], required: true, credential: true }
  labels: { required: true }
  global: { type: bool }
  owner: {}
  org: {}
  repo: {}
metrics:
  - { is: replicas, defaultTarget: 1 }
