version: 1
description: A small mirror whose target loses a broker.
duration: 30 s
links:
  wan: {between: [east, west], rtt: 20 ms, bandwidth: 1 Gbit/s}
clusters:
  primary:
    site: east
    brokers: 3
    topics:
      orders: {partitions: 3, replication_factor: 3}
  backup: {site: west, brokers: 3}
loads:
  traffic: {into: primary/orders, rate: 100 records/s, record_size: 1 kB, arrivals: poisson}
pipelines:
  dr: {kind: mirror, from: primary, to: backup, site: west, config_file: tiny.properties}
faults:
  crash: {kind: broker_crash, where: backup/1, at: 3 s, for: 5 s}
expect:
  dr.lost: 0
