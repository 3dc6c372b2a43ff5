# A service principal, as Data Explorer and Log Analytics name it.
conditions:
  azure-client-secret:
    when: noIdentity
    require: [tenantId, clientId, clientSecret]
    because: the trigger has no `azure-workload` identity
