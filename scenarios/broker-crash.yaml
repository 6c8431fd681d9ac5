version: 1
description: >-
  A target broker crashes. The mirror stalls until the controller fences it, and loses nothing.
duration: 2 min
warmup: 10 s
links:
  wan: {between: [east, west], rtt: 70 ms, bandwidth: 1 Gbit/s}
clusters:
  primary:
    site: east
    brokers: 3
    kafka: "4.1"
    topics:
      orders: {partitions: 12, replication_factor: 3}
  backup: {site: west, brokers: 3, kafka: "4.1", config: {min.insync.replicas: 2}}
loads:
  traffic: {into: primary/orders, rate: 2 MB/s, record_size: 1 kB}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: west
    client: java-4.1
    workers: 2
    config_file: broker-crash.properties
faults:
  crash: {kind: broker_crash, where: backup/1, at: 30 s, for: 40 s}
expect:
  dr.lost: 0
  dr.pending: 0
  dr.failures: 0
  dr.rpo_max: {min: 7 s, max: 15 s}
