version: 1
description: >-
  A job starts ten minutes behind. Back-pressure is on, yet its first batch takes the whole backlog.
duration: 5 min
clusters:
  kafka:
    site: east
    brokers: 3
    kafka: "4.1"
    topics:
      clicks: {partitions: 8, replication_factor: 3}
loads:
  traffic: {into: kafka/clicks, rate: 2000 records/s, record_size: 200 B, backlog: 1200000 records}
pipelines:
  job:
    kind: spark
    from: kafka/clicks
    site: east
    spark: "3.5"
    batch_interval: 5 s
    workers: 2
    config_file: spark-first-batch.conf
    costs: {record: 600 us}
expect:
  job.processing_time_max: {min: 90 s, max: 95 s}
  job.stable: true
  job.lost: 0
  job.pending: 0
