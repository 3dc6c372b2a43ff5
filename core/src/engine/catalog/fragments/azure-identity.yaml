# The pod identities that Azure scalers take.
clouds: [azure]
let:
  noIdentity: identity == 'none'
  azureIdentity: identity in ['azure-workload', 'azure']
conditions:
  azure-foreign-identity:
    when: "!noIdentity && !azureIdentity"
    at: identity
    invalid: the authentication's `podIdentity.provider` is not one that this Azure scaler can use
    help: "set `provider: azure-workload`, or remove `podIdentity` and supply credentials"
