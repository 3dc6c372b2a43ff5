summary: The pending entries, lag or length of a Redis stream.
before: { "2.16": { parser: keyed } }
include: [redis-server, redis-connection, redis-stream]
