# The targets of the scalers that count shards.
parameters:
  # Older releases fall back on the default when a count is not a number.
  shardCount: { target: true, type: int, default: 2, before: { "2.17": { type: string } } }
  activationShardCount: { type: int, since: "2.8", before: { "2.17": { type: string } } }
metrics:
  - { is: count }
