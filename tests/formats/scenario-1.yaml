# Written by `mirrorlab init`. Replace each value that is marked GUESS with your own, since the answers
# depend on them. Config files are read where they are, each time that the scenario runs.
# The topics are those of topics.csv.
version: 1
duration: 2 min                               # How long the loads write.
warmup: 10 s                                  # Left out of throughput and latency.
drain: 2 min                                  # Then at most this long to catch up.

# The way between the two sites.
links:
  wan:
    between: [east, west]
    rtt: 50 ms                                # GUESS: measure it with ping
    bandwidth: 1 Gbit/s                       # GUESS: what replication may use, each way

# Each broker has a machine of its own; `host` says what sort.
clusters:
  east:
    site: east
    brokers: 3                                # GUESS: a small cluster
    kafka: "3.9"
    topics_file: topics.csv                   # It also makes the loads.
  west:
    site: west
    brokers: 3                                # GUESS: a small cluster
    kafka: "3.9"

# What copies it. Keys written here beat those of a config file.
pipelines:
  dr:
    kind: mirror
    site: west                                # GUESS: beside its target, as is usual
    from: east
    to: west
    config_file: mm2.properties
    client: java-3.9
    workers: 2                                # GUESS: how many processes run the mirror
    host: {cores: 8, heap: 2 GiB}             # GUESS: each worker's machine, and Kafka's stock heap

# To see what an outage does, take the # off the next two lines.
# faults:
#   outage: {kind: broker_crash, where: west/1, at: 15 s, for: 30 s}

# `mirrorlab run` exits with 1 unless all of these hold.
expect:
  dr.lost: 0
  # dr.keeps_up: true
