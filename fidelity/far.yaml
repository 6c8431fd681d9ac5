version: 1
description: >-
  A mirror that writes across a link, for the faults in runs.toml. It can carry about four times its load, so that
  catching up takes seconds and not milliseconds.
duration: 28 s
drain: 40 s
links:
  wan: {between: [east, west], rtt: 30 ms, bandwidth: 1 Gbit/s}
clusters:
  primary:
    site: east
    brokers: 1
    kafka: "4.1"
    topics:
      orders: {partitions: 2, replication_factor: 1}
  backup: {site: west, brokers: 3, kafka: "4.1", config: {min.insync.replicas: 2}}
loads:
  traffic: {into: primary/orders, rate: 250 records/s, record_size: 1 kB}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: east
    producer: {batch.size: 16384}
    connector: {replication.factor: 3}
    worker: {offset.flush.interval.ms: 5000, offset.storage.partitions: 3}
