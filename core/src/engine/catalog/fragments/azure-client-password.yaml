# A service principal, as Azure Monitor and Application Insights name it.
conditions:
  azure-client-password:
    when: noIdentity
    require: [activeDirectoryClientId, activeDirectoryClientPassword]
    because: the trigger has no `azure-workload` identity
