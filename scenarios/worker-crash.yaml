version: 1
description: >-
  A worker dies and is back in 30 s, yet its tasks wait five minutes and then repeat what followed their last
  commit.
duration: 8 min
links:
  wan: {between: [east, west], rtt: 70 ms, bandwidth: 1 Gbit/s}
clusters:
  primary:
    site: east
    brokers: 3
    kafka: "4.1"
    topics:
      orders: {partitions: 12, replication_factor: 3}
  backup: {site: west, brokers: 3, kafka: "4.1"}
loads:
  traffic: {into: primary/orders, rate: 1 MB/s, record_size: 1 kB}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: west
    client: java-4.1
    workers: 2
    tasks: 4
faults:
  crash: {kind: worker_crash, where: dr/2, at: 100 s, for: 30 s}
expect:
  dr.lost: 0
  dr.duplicated: {min: 18000, max: 22000}
  dr.rpo_max: {min: 305 s, max: 325 s}
