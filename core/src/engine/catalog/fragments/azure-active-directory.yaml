# The sign-in endpoint of a private cloud.
parameters:
  activeDirectoryEndpoint: { parser: plain }
conditions:
  azure-private-directory:
    when: cloud == 'Private'
    require: [activeDirectoryEndpoint]
    because: "`cloud` is `Private`"
