version: 1
description: A stock MirrorMaker 2 that writes across 100 ms, for the plan that docs/fidelity.md carries out.
duration: 40 s
warmup: 15 s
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
  backup: {site: west, brokers: 1, kafka: "4.1", config_file: server.properties}
loads:
  traffic: {into: primary/orders, rate: 2 MB/s, record_size: 1 kB}
pipelines:
  dr: {kind: mirror, from: primary, to: backup, site: east, client: java-4.1, config_file: mm2.properties}
