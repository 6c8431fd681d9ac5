version: 1
description: >-
  retries x retry.backoff.ms promises 50 s, but a newer client caps each wait at 1 s and the subscription ends in 10.
duration: 1 min
drain: 1 min
clusters:
  kafka:
    site: east
    brokers: 3
    kafka: "3.9"
    topics:
      changes: {partitions: 1, replication_factor: 3}
loads:
  rows: {into: capture, rate: 200 records/s, record_size: 1 kB}
pipelines:
  capture:
    kind: cdc
    to: kafka/changes
    site: east
    client: java-3.9
    config_file: cdc-capped-backoff.properties
faults:
  move: {kind: leader_change, where: kafka, at: 10 s, propagation: 20 s}
expect:
  capture.failures: 1
  capture.first_failure_at: {min: 20 s, max: 20.2 s}
  capture.lost: 0
