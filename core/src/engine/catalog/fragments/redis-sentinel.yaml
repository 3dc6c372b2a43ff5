parameters:
  sentinelMaster: { from: [metadata, auth, env] }
  sentinelUsername: { from: [metadata, auth, env] }
  sentinelPassword: { from: [metadata, auth, env], credential: true }
conditions:
  no-master:
    when: "!sentinelMaster"
    at: sentinelMaster
    unusable: without `sentinelMaster`, the sentinels cannot tell KEDA which server to read
    help: set it to the name that the sentinels monitor, often `mymaster`
