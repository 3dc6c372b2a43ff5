summary: The rate of direct messages to Solace clients.
since: "2.18"
parameters:
  solaceSempBaseURL: { list: ",", required: true, address: true }
  messageVpn: { required: true }
  clientNamePattern: { required: true }
  username: { from: [auth, env], required: true }
  password: { from: [auth, env], required: true, credential: true }
  unsafeSSL: { type: bool }
  queuedMessagesFactor: { type: int, default: 3, min: 1, max: 100 }
  aggregatedClientTxMsgRateTarget: { type: int }
  aggregatedClientTxByteRateTarget: { type: int }
  aggregatedClientAverageTxMsgRateTarget: { type: int }
  aggregatedClientAverageTxByteRateTarget: { type: int }
  activationAggregatedClientTxMsgRateTarget: { type: int }
  activationAggregatedClientTxByteRateTarget: { type: int }
  activationAggregatedClientAverageTxMsgRateTarget: { type: int }
  activationAggregatedClientAverageTxByteRateTarget: { type: int }
metrics:
  - when: aggregatedClientTxMsgRateTarget > 0
    target: aggregatedClientTxMsgRateTarget
    activation: activationAggregatedClientTxMsgRateTarget
  - when: aggregatedClientTxByteRateTarget > 0
    target: aggregatedClientTxByteRateTarget
    activation: activationAggregatedClientTxByteRateTarget
  - when: aggregatedClientAverageTxMsgRateTarget > 0
    target: aggregatedClientAverageTxMsgRateTarget
    activation: activationAggregatedClientAverageTxMsgRateTarget
  - when: aggregatedClientAverageTxByteRateTarget > 0
    target: aggregatedClientAverageTxByteRateTarget
    activation: activationAggregatedClientAverageTxByteRateTarget
conditions:
  base-url-form:
    when: solaceSempBaseURL && !matches(solaceSempBaseURL, '^([^,]*https?://[-\w.]{2}[^,]*,)*[^,]*https?://[-\w.]{2}[^,]*$')
    at: solaceSempBaseURL
    invalid: each entry of `solaceSempBaseURL` must be an `http://` or `https://` URL
    help: write them as `https://broker-a:1943,https://broker-b:1943`
  pattern-with-wildcard:
    when: matches(clientNamePattern, '[*]')
    at: clientNamePattern
    invalid: "`clientNamePattern` cannot hold `*`"
    help: write a part of the clients' names; KEDA adds a wildcard on each side
  no-target:
    when: >-
      aggregatedClientTxMsgRateTarget < 1 && aggregatedClientTxByteRateTarget < 1
      && aggregatedClientAverageTxMsgRateTarget < 1 && aggregatedClientAverageTxByteRateTarget < 1
    at:
      - aggregatedClientTxMsgRateTarget
      - aggregatedClientTxByteRateTarget
      - aggregatedClientAverageTxMsgRateTarget
      - aggregatedClientAverageTxByteRateTarget
    missing: the trigger has no target above 0
    help: >-
      set `aggregatedClientTxMsgRateTarget`, `aggregatedClientTxByteRateTarget`,
      `aggregatedClientAverageTxMsgRateTarget` or `aggregatedClientAverageTxByteRateTarget`
