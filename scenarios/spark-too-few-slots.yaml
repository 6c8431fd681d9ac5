version: 1
description: >-
  Twelve tasks need three waves on four slots, so each batch takes longer than its interval and the delay grows.
duration: 2 min
clusters:
  kafka:
    site: east
    brokers: 3
    kafka: "4.1"
    topics:
      clicks: {partitions: 12, replication_factor: 3}
loads:
  traffic: {into: kafka/clicks, rate: 12000 records/s, record_size: 200 B}
pipelines:
  job:
    kind: spark
    from: kafka/clicks
    site: east
    spark: "3.5"
    batch_interval: 2 s
    workers: 2
    host: {cores: 2}
    costs: {record: 380 us}
expect:
  job.stable: false
  job.bottleneck: slots
  job.processing_time_mean: {min: 2.28 s, max: 2.4 s}
  job.scheduling_delay_max: {min: 16 s, max: 24 s}
  job.lost: 0
