version: 1
description: >-
  Three tuning lines have no effect, so a mirror at the source's site sends 16 kB a partition each round trip.
duration: 2 min
warmup: 20 s
drain: 0 s
links:
  wan: {between: [east, west], rtt: 70 ms, bandwidth: 1 Gbit/s}
clusters:
  primary:
    site: east
    brokers: 3
    kafka: "4.1"
    topics:
      orders: {partitions: 4, replication_factor: 3}
  backup: {site: west, brokers: 3, kafka: "4.1"}
loads:
  traffic: {into: primary/orders, rate: 2 MB/s, record_size: 1 kB}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: east
    client: java-4.1
    config_file: ignored-tuning.properties
expect:
  dr.keeps_up: false
  dr.bottleneck: in_flight
  dr.tasks_used: 1
