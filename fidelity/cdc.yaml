version: 1
description: A subscription into one partition that needs both of its replicas, for the retry budgets in runs.toml.
duration: 30 s
drain: 20 s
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
  dr: {kind: cdc, to: kafka/changes, site: west}
