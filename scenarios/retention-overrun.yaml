version: 1
description: >-
  The link is down for longer than the source keeps records. They are lost, and no task fails.
duration: 6 min
links:
  wan: {between: [east, west], rtt: 70 ms, bandwidth: 1 Gbit/s}
clusters:
  primary:
    site: east
    brokers: 3
    kafka: "4.1"
    config: {log.retention.check.interval.ms: 10000}
    topics:
      orders: {partitions: 12, replication_factor: 3, config: {retention.ms: 60000, segment.ms: 10000}}
  backup: {site: west, brokers: 3, kafka: "4.1"}
loads:
  traffic: {into: primary/orders, rate: 500 kB/s, record_size: 1 kB}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: west
    client: java-4.1
    tasks: 4
faults:
  cut: {kind: link_cut, where: wan, at: 30 s, for: 3 min}
expect:
  dr.lost: {min: 45000, max: 80000}
  dr.failures: 0
