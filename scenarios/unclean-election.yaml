version: 1
description: >-
  The only in-sync replica dies, and an unclean election discards records that the mirror had seen acknowledged.
duration: 3 min
links:
  wan: {between: [east, west], rtt: 70 ms, bandwidth: 1 Gbit/s}
clusters:
  primary:
    site: east
    brokers: 3
    kafka: "4.1"
    topics:
      orders: {partitions: 1, replication_factor: 3}
  backup: {site: west, brokers: 3, kafka: "4.1", config: {unclean.leader.election.enable: true}}
loads:
  traffic: {into: primary/orders, rate: 200 kB/s, record_size: 1 kB}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: west
    client: java-4.1
faults:
  stall: {kind: follower_stall, where: backup/2, at: 10 s, for: 80 s}
  crash: {kind: broker_crash, where: backup/1, at: 80 s, for: 40 s}
expect:
  dr.lost: {min: 10000}
  dr.failures: 0
  backup.truncated: {min: 10000}
