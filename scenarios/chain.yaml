version: 1
description: >-
  CDC feeds one cluster, a mirror copies it to another, and Spark reads it there. The link is cut for a minute,
  and its backlog then hits Spark.
duration: 5 min
links:
  wan: {between: [east, west], rtt: 30 ms, bandwidth: 1 Gbit/s}
clusters:
  primary:
    site: east
    brokers: 3
    kafka: "4.1"
    topics:
      orders: {partitions: 6, replication_factor: 3}
  backup: {site: west, brokers: 3, kafka: "4.1"}
loads:
  rows: {into: capture, rate: 1200 records/s, record_size: 200 B}
pipelines:
  capture:
    kind: cdc
    to: primary/orders
    site: east
    client: java-4.1
  dr:
    kind: mirror
    from: primary
    to: backup
    site: west
    client: java-4.1
    tasks: 3
  job:
    kind: spark
    from: backup/primary.orders
    site: west
    spark: "3.5"
    batch_interval: 2 s
    host: {cores: 6}
    costs: {record: 2 ms}
faults:
  cut: {kind: link_cut, where: wan, at: 60 s, for: 60 s}
expect:
  capture.lost: 0
  dr.lost: 0
  dr.rpo_max: {min: 60 s, max: 90 s}
  job.lost: 0
  job.pending: 0
  job.scheduling_delay_max: {min: 20 s, max: 50 s}  # The backlog is 24 s of work, and arrives unevenly.
  job.stable: true
