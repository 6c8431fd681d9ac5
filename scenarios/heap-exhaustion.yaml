version: 1
description: >-
  Large producer buffers are harmless until the target refuses writes. Then they fill, and SRM's workers run out of heap.
duration: 2 min
drain: 0 s
links:
  wan: {between: [east, west], rtt: 70 ms, bandwidth: 1 Gbit/s}
clusters:
  primary:
    site: east
    brokers: 3
    kafka: "4.1"
    topics:
      orders: {partitions: 12, replication_factor: 3}
  backup: {site: west, brokers: 3, kafka: "4.1", config: {socket.receive.buffer.bytes: -1, min.insync.replicas: 2}}
loads:
  traffic: {into: primary/orders, rate: 20 MB/s, record_size: 10 kB}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: east
    client: java-4.1
    dialect: srm
    tasks: 12
    host: {heap: 1 GiB}
    producer: {buffer.memory: 268435456, batch.size: 524288, send.buffer.bytes: -1}
faults:
  first: {kind: broker_stop, where: backup/1, at: 20 s, for: 90 s}
  second: {kind: broker_stop, where: backup/2, at: 20 s, for: 90 s}
expect:
  dr.failures: 12
  dr.lost: 0
  dr.bottleneck: memory
