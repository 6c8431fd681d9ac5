version: 1
description: A mirror across a link, for the limits on throughput in runs.toml.
duration: 18 s
warmup: 6 s
drain: 0 s
links:
  wan: {between: [east, west], rtt: 100 ms, bandwidth: 1 Gbit/s}
clusters:
  primary:
    site: east
    brokers: 1
    kafka: "4.1"
    topics:
      orders: {partitions: 2, replication_factor: 1}
  backup: {site: west, brokers: 1, kafka: "4.1"}
loads:
  traffic: {into: primary/orders, rate: 3 MB/s, record_size: 1 kB}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: east
    connector: {replication.factor: 1}
    worker: {offset.flush.interval.ms: 5000, offset.storage.partitions: 1}
