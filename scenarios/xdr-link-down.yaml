version: 1
description: >-
  One of two XDR destinations is cut off for longer than the digest log lasts, and never gets the oldest writes.
duration: 6 min
tick: 100 ms
links:
  to-west: {between: [east, west], rtt: 70 ms, bandwidth: 1 Gbit/s}
  to-south: {between: [east, south], rtt: 40 ms, bandwidth: 1 Gbit/s}
loads:
  writes: {into: ship, rate: 5000 records/s, record_size: 500 B}
pipelines:
  ship:
    kind: xdr
    site: east
    aerospike: "4.9"
    workers: 2
    config: {xdr-digestlog-path: /opt/aerospike/xdr/digestlog 50M}
    destinations:
      standby: {site: west}
      analytics: {site: south}
faults:
  cut: {kind: link_cut, where: to-south, at: 1 min, for: 3 min}
expect:
  ship.lost: {min: 220000, max: 260000}
  ship.xdr_active_link_down_sessions: 1
  ship.keeps_up: true
