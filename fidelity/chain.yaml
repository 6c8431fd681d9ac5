version: 1
description: A subscription into one cluster, and a mirror from there across a link.
duration: 20 s
drain: 20 s
links:
  wan: {between: [east, west], rtt: 30 ms, bandwidth: 1 Gbit/s}
clusters:
  primary:
    site: east
    brokers: 1
    kafka: "4.1"
    topics:
      changes: {partitions: 1, replication_factor: 1}
  backup: {site: west, brokers: 1, kafka: "4.1"}
loads:
  rows: {into: capture, rate: 200 records/s, record_size: 1 kB}
pipelines:
  capture: {kind: cdc, to: primary/changes, site: east}
  dr:
    kind: mirror
    from: primary
    to: backup
    site: east
    producer: {batch.size: 16384}
    connector: {replication.factor: 1}
    worker: {offset.flush.interval.ms: 5000, offset.storage.partitions: 1}
