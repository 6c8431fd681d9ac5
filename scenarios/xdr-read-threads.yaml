version: 1
description: >-
  Writes double, four XDR read threads a node cannot follow, and xdr_timelag climbs. Here more threads would help.
duration: 40 s
warmup: 10 s
links:
  wan: {between: [east, west], rtt: 70 ms, bandwidth: 10 Gbit/s}
loads:
  writes:
    into: ship
    record_size: 1 kB
    rate: 20000 records/s
    steps: [{at: 10 s, rate: 40000 records/s}]
pipelines:
  ship:
    kind: xdr
    site: east
    aerospike: "4.9"
    workers: 2
    host: {cores: 16}
    config_file: xdr-read-threads.conf
    destinations:
      remote: {site: west}
    costs: {record: 250 us, read_latency: 1 ms}
expect:
  ship.lost: 0
  ship.bottleneck: read_threads
  ship.more_read_threads_help: true
  ship.xdr_timelag: {min: 7 s, max: 8 s}
