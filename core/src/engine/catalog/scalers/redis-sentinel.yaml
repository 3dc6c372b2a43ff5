summary: The length of a Redis list, found through Sentinel.
since: "2.5"
before: { "2.16": { parser: keyed } }
include: [redis-nodes, redis-sentinel, redis-connection, redis-list]
