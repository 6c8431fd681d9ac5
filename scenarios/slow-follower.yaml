version: 1
description: >-
  A follower stops replicating but keeps its heartbeat. Writes time out after they were appended, and each retry is
  a duplicate.
duration: 3 min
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
  traffic: {into: primary/orders, rate: 1 MB/s, record_size: 1 kB}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: west
    client: java-4.1
    tasks: 4
    connector: {replication.factor: 3}
    producer: {request.timeout.ms: 10000}
faults:
  stall: {kind: follower_stall, where: backup/2, at: 30 s, for: 90 s}
expect:
  dr.lost: 0
  dr.duplicated: {min: 1}
  dr.rpo_max: {min: 29 s, max: 50 s}
