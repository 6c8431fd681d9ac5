version: 1
description: A small mirror whose target loses a broker. It is light enough to run on real Kafka too.
duration: 40 s
warmup: 5 s
links:
  wan: {between: [paris, ohio], rtt: 90 ms, bandwidth: 100 Mbit/s}
clusters:
  east:
    site: paris
    brokers: 3
    kafka: "4.1"
    topics:
      orders: {partitions: 4, replication_factor: 3}
  west: {site: ohio, brokers: 3, kafka: "4.1", config_file: west.properties}
loads:
  traffic: {into: east/orders, rate: 20 records/s, record_size: 10 kB}
pipelines:
  dr: {kind: mirror, from: east, to: west, site: ohio, client: java-4.1, connector: {replication.factor: 3}}
faults:
  crash: {kind: broker_crash, where: west/1, at: 10 s, for: 15 s}
expect:
  dr.lost: 0
  dr.rpo_max: {max: 15 s}
