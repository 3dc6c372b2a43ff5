summary: The pending entries, lag or length of a Redis stream, found through Sentinel.
since: "2.5"
before: { "2.16": { parser: keyed } }
include: [redis-nodes, redis-sentinel, redis-connection, redis-stream]
