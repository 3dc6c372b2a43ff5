summary: The length of a Redis list.
before: { "2.16": { parser: keyed } }
include: [redis-server, redis-connection, redis-list]
