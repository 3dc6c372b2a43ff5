# Where the nodes of a Redis cluster, or the sentinels, are. From 2.16 the singular names of `redis-server` work too.
parameters:
  addresses:
    from: [metadata.address, metadata, auth.address, auth, env.address, env]
    list: ","
    address: true
    before: { "2.16": { from: [auth, metadata, env], parser: deferred } }
  hosts:
    from: [metadata.host, metadata, env.host, env, auth.host, auth]
    list: ","
    address: true
    before: { "2.16": { from: [auth, metadata, env], parser: deferred } }
  ports:
    from: [metadata.port, metadata, env.port, env, auth.port, auth]
    list: ","
    before: { "2.16": { from: [auth, metadata, env], parser: deferred } }
conditions:
  no-addresses:
    when: "!addresses && !(hosts && ports)"
    at: [addresses, hosts, ports]
    missing: the trigger does not say where the Redis nodes are
    help: give `addresses` (as `redis-0.redis:6379,redis-1.redis:6379`), or both `hosts` and `ports`
  hosts-ports-counts:
    when: hosts && ports && len(hosts) != len(ports) && !(addresses && before(2.16))
    at: ports
    conflict: "`hosts` and `ports` have different numbers of entries"
    help: give one port for each host, even where they are all the same
