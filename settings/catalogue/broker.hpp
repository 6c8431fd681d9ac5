#pragma once

#include "settings/catalogue/key.hpp"

namespace mirrorlab::settings {

struct BrokerKeys : Catalogue {
  BrokerKeys();

  const Key& replication_factor = add({.name = "default.replication.factor",
                                       .type = Type::int16,
                                       .range = {1},
                                       .defaults = {{"1"}},
                                       .meaning = "Replicas of a topic that names no number."});
  const Key& partitions = add({.name = "num.partitions",
                               .range = {1},
                               .defaults = {{"1"}},
                               .meaning = "Partitions of a topic that names no number."});
  const Key& replica_lag_time = add({.name = "replica.lag.time.max.ms",
                                     .type = Type::int64,
                                     .defaults = {{"10000"}, {"30000", {2, 5}}},
                                     .zero = Zero::refused,
                                     .meaning = "A follower that has not caught up for this long leaves the ISR."});
  const Key& replica_fetchers = add({.name = "num.replica.fetchers",
                                     .defaults = {{"1"}},
                                     .zero = Zero::refused,
                                     .meaning = "A follower's threads and connections to each leader."});
  const Key& replica_fetch_max_bytes =
      add({.name = "replica.fetch.max.bytes",
           .defaults = {{"1048576"}},
           .meaning = "The soft limit on one partition's share of a follower's fetch."});
  const Key& replica_response_max_bytes = add({.name = "replica.fetch.response.max.bytes",
                                               .defaults = {{"10485760"}},
                                               .meaning = "The soft limit on a follower's fetch."});
  const Key& replica_fetch_min_bytes = add({.name = "replica.fetch.min.bytes",
                                            .defaults = {{"1"}},
                                            .zero = Zero::raised,
                                            .meaning = "The leader holds a follower's fetch until it has this much."});
  const Key& replica_fetch_wait = add({.name = "replica.fetch.wait.max.ms",
                                       .defaults = {{"500"}},
                                       .zero = Zero::raised,
                                       .meaning = "The longest that it holds one."});
  const Key& replica_fetch_backoff = add({.name = "replica.fetch.backoff.ms",
                                          .defaults = {{"1000"}},
                                          .zero = Zero::raised,
                                          .meaning = "A follower's pause after an error."});
  const Key& replica_socket_timeout = add({.name = "replica.socket.timeout.ms",
                                           .defaults = {{"30000"}},
                                           .zero = Zero::refused,
                                           .meaning = "How long a follower's connection may take to open."});
  const Key& replica_receive_buffer = add({.name = "replica.socket.receive.buffer.bytes",
                                           .range = {-1},
                                           .defaults = {{"65536"}},
                                           .meaning = "A follower's receive buffer; -1 leaves it to the kernel."});
  const Key& request_timeout = add({.name = "request.timeout.ms",
                                    .defaults = {{"30000"}},
                                    .zero = Zero::refused,
                                    .meaning = "How long a follower waits for a reply."});
  const Key& checkpoint_interval = add({.name = "replica.high.watermark.checkpoint.interval.ms",
                                        .type = Type::int64,
                                        .defaults = {{"5000"}},
                                        .zero = Zero::refused,
                                        .meaning = "How often high watermarks are saved for a restart."});
  const Key& fetch_purge_interval = add({.name = "fetch.purgatory.purge.interval.requests",
                                         .defaults = {{"1000"}},
                                         .meaning = "Finished fetches kept before a sweep. Affects memory only."});
  const Key& produce_purge_interval = add({.name = "producer.purgatory.purge.interval.requests",
                                           .defaults = {{"1000"}},
                                           .meaning = "Finished writes kept before a sweep. Affects memory only."});
  const Key& fetch_max_bytes = add({.name = "fetch.max.bytes",
                                    .range = {1024},
                                    .defaults = {{"57671680"}},
                                    .life = {.since = {2, 5}},
                                    .meaning = "The cap on any fetch response."});
  const Key& request_max_bytes = add({.name = "socket.request.max.bytes",
                                      .range = {1},
                                      .defaults = {{"104857600"}},
                                      .meaning = "The largest request accepted."});
  const Key& send_buffer = add({.name = "socket.send.buffer.bytes",
                                .range = {-1},
                                .defaults = {{"102400"}},
                                .meaning = "The send buffer of accepted connections; -1 leaves it to the kernel."});
  const Key& receive_buffer =
      add({.name = "socket.receive.buffer.bytes",
           .range = {-1},
           .defaults = {{"102400"}},
           .meaning = "The receive buffer of accepted connections; -1 leaves it to the kernel."});
  const Key& max_idle = add({.name = "connections.max.idle.ms",
                             .type = Type::int64,
                             .range = {-2147483648},
                             .defaults = {{"600000"}},
                             .meaning = "An idle connection is closed after this; -1 is never."});
  const Key& retention_check_interval = add({.name = "log.retention.check.interval.ms",
                                             .type = Type::int64,
                                             .range = {1},
                                             .defaults = {{"300000"}},
                                             .meaning = "How often old segments are looked for."});
  const Key& process_roles = add({.name = "process.roles",
                                  .type = Type::opaque,
                                  .life = {.since = {2, 8}},
                                  .meaning = "From 3.3, any value means KRaft."});
  const Key& zookeeper_connect = add({.name = "zookeeper.connect",
                                      .type = Type::opaque,
                                      .life = {.until = Version{4, 0}},
                                      .meaning = "Any value means ZooKeeper, unless process.roles is set."});
  const Key& zookeeper_session_timeout =
      add({.name = "zookeeper.session.timeout.ms",
           .defaults = {{"6000"}, {"18000", {2, 5}}},
           .life = {.until = Version{4, 0}},
           .zero = Zero::refused,
           .instead = "broker.session.timeout.ms",
           .meaning = "Under ZooKeeper, a broker that is silent for this long is dead."});
  const Key& heartbeat_interval = add({.name = "broker.heartbeat.interval.ms",
                                       .defaults = {{"2000"}},
                                       .life = {.since = {2, 8}},
                                       .zero = Zero::refused,
                                       .meaning = "Under KRaft, how often a broker reports to the controller."});
  const Key& session_timeout = add({.name = "broker.session.timeout.ms",
                                    .defaults = {{"9000"}},
                                    .life = {.since = {2, 8}},
                                    .zero = Zero::refused,
                                    .instead = "zookeeper.session.timeout.ms",
                                    .meaning = "Under KRaft, a broker that is silent for this long is fenced."});
  const Key& controlled_shutdown = add({.name = "controlled.shutdown.enable",
                                        .type = Type::boolean,
                                        .defaults = {{"true"}},
                                        .meaning = "A stopping broker hands over its leaderships first."});
  const Key& groups_replicas = add({.name = "offsets.topic.replication.factor",
                                    .type = Type::int16,
                                    .range = {1},
                                    .defaults = {{"3"}},
                                    .meaning = "How many brokers can coordinate a mirror's workers."});
  const Key& group_initial_delay = add({.name = "group.initial.rebalance.delay.ms",
                                        .defaults = {{"3000"}},
                                        .meaning = "How long an empty group waits for more workers to join."});
  const Key& group_min_session = add({.name = "group.min.session.timeout.ms",
                                      .defaults = {{"6000"}},
                                      .meaning = "A worker with a shorter session.timeout.ms cannot join."});
  const Key& group_max_session =
      add({.name = "group.max.session.timeout.ms", .defaults = {{"1800000"}}, .meaning = "Nor can one with a longer."});
  const Key& leader_rebalance = add({.name = "auto.leader.rebalance.enable",
                                     .type = Type::boolean,
                                     .defaults = {{"true"}},
                                     .meaning = "Leadership returns to the preferred replica."});
  const Key& leader_rebalance_interval = add({.name = "leader.imbalance.check.interval.seconds",
                                              .type = Type::int64,
                                              .defaults = {{"300"}},
                                              .zero = Zero::refused,
                                              .meaning = "How often it does."});
  const Key& min_insync_replicas = add({.name = "min.insync.replicas",
                                        .range = {1},
                                        .defaults = {{"1"}},
                                        .meaning = "The smallest ISR that accepts an acks=all write."});
  const Key& max_message_bytes = add({.name = "message.max.bytes",
                                      .defaults = {{"1000012"}, {"1048588", {2, 5}}},
                                      .meaning = "The largest batch accepted, as compressed."});
  const Key& unclean_election = add({.name = "unclean.leader.election.enable",
                                     .type = Type::boolean,
                                     .defaults = {{"false"}},
                                     .meaning = "A replica outside the ISR may become leader."});
  const Key& retention_ms = add({.name = "log.retention.ms",
                                 .type = Type::int64,
                                 .range = {-2147483648},
                                 .meaning = "How long records are kept; -1 is for ever. Beats the minutes and hours."});
  const Key& retention_minutes = add(
      {.name = "log.retention.minutes", .range = {-2147483648}, .meaning = "The same in minutes. Beats the hours."});
  const Key& retention_hours = add(
      {.name = "log.retention.hours", .range = {-2147483648}, .defaults = {{"168"}}, .meaning = "The same in hours."});
  const Key& retention_bytes = add({.name = "log.retention.bytes",
                                    .type = Type::int64,
                                    .range = {-2147483648},
                                    .defaults = {{"-1"}},
                                    .meaning = "How much of a partition is kept; -1 is all."});
  const Key& segment_bytes = add({.name = "log.segment.bytes",
                                  .range = {14},
                                  .defaults = {{"1073741824"}},
                                  .meaning = "The size of a segment, the unit of deletion. At least 1 MiB from 4.0."});
  const Key& roll_ms = add({.name = "log.roll.ms",
                            .type = Type::int64,
                            .range = {1},
                            .meaning = "The age at which a segment is closed. Beats the hours."});
  const Key& roll_hours =
      add({.name = "log.roll.hours", .range = {1}, .defaults = {{"168"}}, .meaning = "The same in hours."});
  const Key& cleanup_policy = add({.name = "log.cleanup.policy",
                                   .type = Type::list,
                                   .choices = "delete, compact",
                                   .defaults = {{"delete"}},
                                   .meaning = "Without delete, nothing expires. Compaction itself is not modelled."});
  const Key& timestamp_type = add({.name = "log.message.timestamp.type",
                                   .type = Type::choice,
                                   .choices = "CreateTime, LogAppendTime",
                                   .defaults = {{"CreateTime"}},
                                   .meaning = "Whose clock retention goes by."});
};

// These have no defaults of their own: `instead` is the broker's key that gives one.
struct TopicKeys : Catalogue {
  TopicKeys();

  const Key& min_insync_replicas = add({.name = "min.insync.replicas",
                                        .range = {1},
                                        .instead = "min.insync.replicas",
                                        .meaning = "The smallest ISR that accepts an acks=all write."});
  const Key& max_message_bytes = add({.name = "max.message.bytes",
                                      .instead = "message.max.bytes",
                                      .meaning = "The largest batch accepted, as compressed."});
  const Key& unclean_election = add({.name = "unclean.leader.election.enable",
                                     .type = Type::boolean,
                                     .instead = "unclean.leader.election.enable",
                                     .meaning = "A replica outside the ISR may become leader."});
  const Key& retention = add({.name = "retention.ms",
                              .type = Type::int64,
                              .range = {-1},
                              .instead = "log.retention.ms",
                              .meaning = "How long records are kept; -1 is for ever."});
  const Key& retention_bytes = add({.name = "retention.bytes",
                                    .type = Type::int64,
                                    .range = {-2147483648},
                                    .instead = "log.retention.bytes",
                                    .meaning = "How much of a partition is kept; -1 is all."});
  const Key& segment_bytes = add({.name = "segment.bytes",
                                  .range = {14},
                                  .instead = "log.segment.bytes",
                                  .meaning = "The size of a segment, the unit of deletion. At least 1 MiB from 4.1."});
  const Key& segment_age = add({.name = "segment.ms",
                                .type = Type::int64,
                                .range = {1},
                                .instead = "log.roll.ms",
                                .meaning = "The age at which a segment is closed."});
  const Key& cleanup_policy = add({.name = "cleanup.policy",
                                   .type = Type::list,
                                   .choices = "delete, compact",
                                   .instead = "log.cleanup.policy",
                                   .meaning = "Without delete, nothing expires. Compaction itself is not modelled."});
  const Key& timestamp_type = add({.name = "message.timestamp.type",
                                   .type = Type::choice,
                                   .choices = "CreateTime, LogAppendTime",
                                   .instead = "log.message.timestamp.type",
                                   .meaning = "Whose clock retention goes by."});
};

const BrokerKeys& broker_keys();
const TopicKeys& topic_keys();

}  // namespace mirrorlab::settings
