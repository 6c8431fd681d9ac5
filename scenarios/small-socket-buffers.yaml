version: 1
description: >-
  Stock socket buffers hold a gigabit link to a few megabytes a second.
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
      orders: {partitions: 12, replication_factor: 3}
  backup: {site: west, brokers: 3, kafka: "4.1"}
loads:
  traffic: {into: primary/orders, rate: 12 MB/s, record_size: 1 kB}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: west
    client: java-4.1
    tasks: 2
expect:
  dr.keeps_up: false
  dr.bottleneck: socket_window
