version: 1
description: >-
  The source accepts a record that the mirror's producer refuses. One task fails for good while the others run on.
duration: 1 min
drain: 1 min
links:
  wan: {between: [east, west], rtt: 70 ms, bandwidth: 1 Gbit/s}
clusters:
  primary:
    site: east
    brokers: 3
    kafka: "4.1"
    topics:
      orders: {partitions: 12, replication_factor: 3, config: {max.message.bytes: 8388608}}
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
    tasks: 4
faults:
  big: {kind: large_record, where: traffic, at: 20 s, size: 3 MB}
expect:
  dr.failures: 1
  dr.lost: 0
  dr.pending: {min: 9000, max: 10100}
