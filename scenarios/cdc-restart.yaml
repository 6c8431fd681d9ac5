version: 1
description: >-
  One stuck topic holds the bookmark back and ends the subscription. The restart repeats the healthy topic.
duration: 2 min
clusters:
  kafka:
    site: east
    brokers: 3
    kafka: "3.9"
    topics:
      accounts: {partitions: 1, replication_factor: 3}
      payments: {partitions: 1, replication_factor: 3}
loads:
  rows: {into: capture, rate: 400 records/s, record_size: 1 kB}
pipelines:
  capture:
    kind: cdc
    to: [kafka/accounts, kafka/payments]
    site: east
    client: java-2.8
    restart_after: 20 s
    producer: {retries: 150, retry.backoff.ms: 300, enable.idempotence: true}
faults:
  move: {kind: leader_change, where: kafka/accounts, at: 10 s, propagation: 60 s}
expect:
  capture.failures: 1
  capture.lost: 0
  capture.pending: 0
  capture.topics[payments].duplicated: {min: 8900, max: 9400}
  capture.topics[accounts].duplicated: {max: 250}
