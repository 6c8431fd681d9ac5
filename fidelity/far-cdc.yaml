version: 1
description: The subscription of cdc.yaml across a link, so that catching up takes seconds and not milliseconds.
duration: 20 s
drain: 20 s
links:
  wan: {between: [east, west], rtt: 30 ms, bandwidth: 1 Gbit/s}
clusters:
  kafka:
    site: west
    brokers: 3
    kafka: "4.1"
    topics:
      changes: {partitions: 1, replication_factor: 2, config: {min.insync.replicas: 2}}
loads:
  rows: {into: dr, rate: 200 records/s, record_size: 1 kB}
pipelines:
  dr: {kind: cdc, to: kafka/changes, site: east, producer: {batch.size: 16384}}
