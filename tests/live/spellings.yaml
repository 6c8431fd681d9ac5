version: 1
description: A mirror whose file sets each key in spellings that work, that lose to another, or that do nothing.
duration: 1 s
clusters:
  source.one: {site: here, brokers: 1, kafka: "4.1", topics: {orders: {partitions: 1, replication_factor: 1}}}
  backup: {site: here, brokers: 1, kafka: "4.1"}
loads:
  traffic: {into: source.one/orders, rate: 100 records/s, record_size: 100 B}
pipelines:
  dr: {kind: mirror, from: source.one, to: backup, site: here, client: java-4.1, config_file: spellings.properties}
