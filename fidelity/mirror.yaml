version: 1
description: A light mirror within one site, for the faults in runs.toml.
duration: 35 s
drain: 40 s
clusters:
  primary:
    site: west
    brokers: 1
    kafka: "4.1"
    topics:
      orders: {partitions: 6, replication_factor: 1}
  backup: {site: west, brokers: 3, kafka: "4.1", config: {min.insync.replicas: 2}}
loads:
  traffic: {into: primary/orders, rate: 200 records/s, record_size: 1 kB}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: west
    tasks: 2
    connector: {replication.factor: 3}
    worker: {offset.flush.interval.ms: 5000, offset.storage.partitions: 3}
