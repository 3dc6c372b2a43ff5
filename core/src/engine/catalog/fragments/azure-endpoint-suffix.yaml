# The service domain of a private cloud.
include: [azure-cloud]
parameters:
  endpointSuffix: { parser: plain }
conditions:
  azure-private-suffix:
    when: readsCloud && privateCloud
    require: [endpointSuffix]
    because: "`cloud` is `Private`"
