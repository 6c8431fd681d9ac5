version: 1
description: A target broker is killed, and then the replicator.
duration: 14 s
drain: 3 min
clusters:
  primary:
    site: here
    brokers: 1
    kafka: "4.1"
    topics:
      orders: {partitions: 3, replication_factor: 1}
  backup:
    site: here
    brokers: 3
    kafka: "4.1"
    config: {min.insync.replicas: 2, broker.heartbeat.interval.ms: 1000, broker.session.timeout.ms: 6000}
loads:
  traffic: {into: primary/orders, rate: 200 records/s, record_size: 500 B}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: here
    client: librdkafka-2.0
    tasks: 2
    connector: {replication.factor: 3}
    worker: {offset.flush.interval.ms: 1000, offset.storage.partitions: 1}
faults:
  broker: {kind: broker_crash, where: backup/1, at: 2 s}
  worker: {kind: worker_crash, where: dr/1, at: 11 s, for: 1 s}
expect:
  dr.lost: 0
  dr.pending: 0
