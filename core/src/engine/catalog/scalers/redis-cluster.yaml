summary: The length of a list in a Redis cluster.
since: "2.1"
before: { "2.16": { parser: keyed } }
include: [redis-nodes, redis-connection, redis-list]
