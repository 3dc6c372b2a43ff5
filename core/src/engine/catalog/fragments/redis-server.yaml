# Where a single Redis server is. From 2.16 the plural names of `redis-nodes` work too.
parameters:
  address:
    from: [metadata, auth, env]
    aliases: [addresses]
    list: ","
    address: true
    before: { "2.16": { from: [auth, metadata, env], aliases: [], list: null, parser: deferred } }
  host:
    from: [metadata, env, auth]
    aliases: [hosts]
    list: ","
    address: true
    before: { "2.16": { aliases: [], parser: deferred } }
  port: { from: [metadata, env, auth], aliases: [ports], list: ",", before: { "2.16": { aliases: [], parser: deferred } } }
conditions:
  no-address:
    when: "!address && !(host && port)"
    at: [address, host, port]
    missing: the trigger does not say where Redis is
    help: give `address` (as `redis.namespace:6379`), or both `host` and `port`
  address-variable-empty:
    until: "2.15"
    when: address && address == ''
    at: address
    invalid: "`addressFromEnv` names a variable that is empty or not defined"
    help: define the variable, or remove `addressFromEnv` and give `host` and `port`
  host-port-counts:
    since: "2.16"
    when: host && port && len(host) != len(port)
    at: port
    conflict: "`host` and `port` have different numbers of entries"
    help: give one host and one port
  address-with-scheme:
    when: like(address, '*://*')
    at: address
    unusable: "`address` has a scheme, and KEDA expects only a host and a port"
    help: write it as `redis.namespace:6379`
