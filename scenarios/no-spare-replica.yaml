version: 1
description: >-
  The mirror creates topics with two replicas on a cluster that needs two in sync, so one stopped broker stops it.
duration: 3 min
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
  traffic: {into: primary/orders, rate: 1 MB/s, record_size: 1 kB}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: west
    client: java-4.1
    tasks: 4
faults:
  maintenance: {kind: broker_stop, where: backup/2, at: 30 s, for: 1 min}
expect:
  dr.lost: 0
  dr.rpo_max: {min: 58 s, max: 70 s}
  backup.under_min_isr_time: {min: 58 s}
