summary: A field in the result of a saved Splunk search.
since: "2.15"
parameters:
  host: { type: request-uri, required: true, http: true }
  savedSearchName: { required: true }
  valueField: { required: true }
  targetValue: { target: true, type: int, required: true }
  activationValue: { type: int, required: true }
  username: { from: [auth], required: true }
  password: { from: [auth], credential: true }
  apiToken: { from: [auth], credential: true }
  unsafeSsl: { type: bool }
conditions:
  token-and-password:
    when: apiToken && password
    at: apiToken
    conflict: "`apiToken` and `password` are both given"
    help: remove one of them from the authentication
