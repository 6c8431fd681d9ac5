#pragma once

#include "settings/catalogue/key.hpp"

namespace mirrorlab::settings {

struct WorkerKeys : Catalogue {
  WorkerKeys();

  const Key& commit_interval = add({.name = "offset.flush.interval.ms",
                                    .type = Type::int64,
                                    .defaults = {{"60000"}},
                                    .zero = Zero::refused,
                                    .meaning = "From the end of a task's offset commit to the start of its next."});
  const Key& commit_timeout =
      add({.name = "offset.flush.timeout.ms",
           .type = Type::int64,
           .defaults = {{"5000"}},
           .meaning = "How long a commit or an ending task may wait. Connect often oversleeps it for the write."});
  const Key& shutdown_timeout = add({.name = "task.shutdown.graceful.timeout.ms",
                                     .type = Type::int64,
                                     .defaults = {{"5000"}},
                                     .meaning = "How long a task may take to stop."});
  const Key& session_timeout = add({.name = "session.timeout.ms",
                                    .defaults = {{"10000"}},
                                    .zero = Zero::refused,
                                    .meaning = "A worker that is silent for this long is lost."});
  const Key& heartbeat_interval = add({.name = "heartbeat.interval.ms",
                                       .defaults = {{"3000"}},
                                       .zero = Zero::refused,
                                       .meaning = "How often a worker reports to its group."});
  const Key& rebalance_delay = add({.name = "scheduled.rebalance.max.delay.ms",
                                    .defaults = {{"300000"}},
                                    .meaning = "How long a lost worker's tasks stay unassigned."});
  const Key& offsets_topic = add({.name = "offset.storage.topic",
                                  .type = Type::opaque,
                                  .meaning = "The topic of committed offsets; mm2-offsets.A.internal unless set."});
  const Key& offsets_partitions = add({.name = "offset.storage.partitions",
                                       .range = {-1},
                                       .defaults = {{"25"}},
                                       .meaning = "Its partitions; from 2.6, -1 is the broker's default."});
  const Key& offsets_replicas = add({.name = "offset.storage.replication.factor",
                                     .type = Type::int16,
                                     .range = {-1},
                                     .defaults = {{"3"}},
                                     .meaning = "Its replicas; from 2.6, -1 is the broker's default."});
  const Key& config_replicas = add({.name = "config.storage.replication.factor",
                                    .type = Type::int16,
                                    .range = {-1},
                                    .defaults = {{"3"}},
                                    .role = Role::irrelevant,
                                    .meaning = "Only checked against the number of brokers."});
  const Key& status_replicas = add({.name = "status.storage.replication.factor",
                                    .type = Type::int16,
                                    .range = {-1},
                                    .defaults = {{"3"}},
                                    .role = Role::irrelevant,
                                    .meaning = "Only checked against the number of brokers."});
};

// Of the source, checkpoint and heartbeat connectors, which all get the same config.
struct ConnectorKeys : Catalogue {
  ConnectorKeys();

  const Key& enabled = add({.name = "enabled",
                            .type = Type::boolean,
                            .defaults = {{"false"}},
                            .meaning = "Whether the flow copies anything."});
  const Key& max_tasks = add(
      {.name = "tasks.max", .range = {1}, .defaults = {{"1"}}, .meaning = "The most tasks that share the partitions."});
  const Key& topics =
      add({.name = "topics", .type = Type::list, .defaults = {{".*"}}, .meaning = "Patterns of the topics to copy."});
  const Key& topics_exclude =
      add({.name = "topics.exclude",
           .type = Type::list,
           .defaults = {{R"(.*[\-\.]internal, .*\.replica, __.*)"}, {R"(mm2.*\.internal, .*\.replica, __.*)", {4, 0}}},
           .life = {.since = {2, 7}},
           .instead = "topics.blacklist",
           .meaning = "Patterns of the topics to leave."});
  const Key& topics_blacklist = add({.name = "topics.blacklist",
                                     .type = Type::list,
                                     .life = {.until = Version{4, 0}},
                                     .instead = "topics.exclude",
                                     .meaning = "The old name of topics.exclude, which beats it."});
  const Key& configs_exclude = add({.name = "config.properties.exclude",
                                    .type = Type::list,
                                    .defaults = {{R"(follower\.replication\.throttled\.replicas, )"
                                                  R"(leader\.replication\.throttled\.replicas, )"
                                                  R"(message\.timestamp\.difference\.max\.ms, )"
                                                  R"(message\.timestamp\.type, )"
                                                  R"(unclean\.leader\.election\.enable, )"
                                                  R"(min\.insync\.replicas)"}},
                                    .life = {.since = {2, 7}},
                                    .instead = "config.properties.blacklist",
                                    .meaning = "Patterns of the topic settings that are not copied."});
  const Key& configs_blacklist = add({.name = "config.properties.blacklist",
                                      .type = Type::list,
                                      .life = {.until = Version{4, 0}},
                                      .instead = "config.properties.exclude",
                                      .meaning = "The old name of config.properties.exclude, which beats it."});
  const Key& sync_configs = add({.name = "sync.topic.configs.enabled",
                                 .type = Type::boolean,
                                 .defaults = {{"true"}},
                                 .meaning = "Before 2.8, topic settings are copied only if this is on."});
  const Key& policy = add(
      {.name = "replication.policy.class",
       .type = Type::text,
       .defaults = {{"org.apache.kafka.connect.mirror.DefaultReplicationPolicy"}},
       .meaning = "Names the copies. DefaultReplicationPolicy and, from 3.0, IdentityReplicationPolicy are modelled."});
  const Key& separator = add({.name = "replication.policy.separator",
                              .type = Type::text,
                              .defaults = {{"."}},
                              .meaning = "What stands between the source's alias and a topic's name."});
  const Key& source_alias = add({.name = "source.cluster.alias",
                                 .type = Type::text,
                                 .meaning = "The prefix of the copies' names; the flow's source unless set."});
  const Key& target_alias =
      add({.name = "target.cluster.alias",
           .type = Type::text,
           .meaning = "The prefix that marks a topic as having come from the target; the flow's target unless set."});
  const Key& replicate_heartbeats = add({.name = "heartbeats.replication.enabled",
                                         .type = Type::boolean,
                                         .defaults = {{"true"}},
                                         .life = {.since = {4, 0}},
                                         .meaning = "Heartbeat topics are copied whatever the patterns say."});
  const Key& replication_factor = add({.name = "replication.factor",
                                       .type = Type::int16,
                                       .range = {-1},
                                       .defaults = {{"2"}},
                                       .meaning = "Replicas of the copies; -1 is the broker's default."});
  const Key& poll_timeout = add({.name = "consumer.poll.timeout.ms",
                                 .type = Type::int64,
                                 .defaults = {{"1000"}},
                                 .zero = Zero::raised,
                                 .meaning = "How long a task waits in one poll."});
  const Key& tolerance = add({.name = "errors.tolerance",
                              .type = Type::choice,
                              .choices = "none, all",
                              .defaults = {{"none"}},
                              .meaning = "From 3.2, all drops a record that cannot be sent, and none fails the task."});
  const Key& lag_enabled = add({.name = "replication.records.lag.calc.enabled",
                                .type = Type::boolean,
                                .defaults = {{"true"}},
                                .reach = Reach::srm_only,
                                .meaning = "Tasks ask the source for its end offsets, to report their lag."});
  const Key& lag_period = add({.name = "replication.records.lag.calc.period.ms",
                               .type = Type::int64,
                               .defaults = {{"0"}},
                               .reach = Reach::srm_only,
                               .meaning = "How often they do; 0 is after every poll."});
  const Key& lag_timeout = add({.name = "replication.records.lag.end.offset.timeout.ms",
                                .type = Type::int64,
                                .defaults = {{"60000"}},
                                .zero = Zero::refused,
                                .reach = Reach::srm_only,
                                .meaning = "How long they wait for the answer."});
  const Key& transforms = add({.name = "transforms",
                               .type = Type::list,
                               .defaults = {{""}},
                               .role = Role::unmodelled,
                               .meaning = "every record is copied unchanged, to its usual topic, at no extra cost"});
  const Key& groups_exclude = add({.name = "groups.exclude",
                                   .type = Type::list,
                                   .defaults = {{"console-consumer-.*, connect-.*, __.*"}},
                                   .life = {.since = {2, 7}},
                                   .role = Role::aside,
                                   .instead = "groups.blacklist"});
  const Key& groups_blacklist = add({.name = "groups.blacklist",
                                     .type = Type::list,
                                     .life = {.until = Version{4, 0}},
                                     .role = Role::aside,
                                     .instead = "groups.exclude"});
  const Key& emit_heartbeats =
      add({.name = "emit.heartbeats.enabled",
           .type = Type::boolean,
           .defaults = {{"true"}},
           .meaning =
               "A flow with heartbeats has a worker even when it is not enabled. Only their commits are simulated."});
  const Key& emit_checkpoints = add({.name = "emit.checkpoints.enabled",
                                     .type = Type::boolean,
                                     .defaults = {{"true"}},
                                     .role = Role::aside,
                                     .meaning = "Whether the checkpoints topic is needed."});
  const Key& emit_syncs = add({.name = "emit.offset-syncs.enabled",
                               .type = Type::boolean,
                               .defaults = {{"true"}},
                               .life = {.since = {3, 9}},
                               .role = Role::aside,
                               .meaning = "Whether the offset-syncs topic is needed."});
  const Key& syncs_location = add({.name = "offset-syncs.topic.location",
                                   .type = Type::choice,
                                   .choices = "source, target",
                                   .defaults = {{"source"}},
                                   .life = {.since = {3, 0}},
                                   .role = Role::aside,
                                   .meaning = "Which cluster holds it."});
  const Key& syncs_replicas = add({.name = "offset-syncs.topic.replication.factor",
                                   .type = Type::int16,
                                   .range = {-1},
                                   .defaults = {{"3"}},
                                   .role = Role::irrelevant,
                                   .meaning = "Only checked against the number of brokers."});
  const Key& heartbeats_replicas = add({.name = "heartbeats.topic.replication.factor",
                                        .type = Type::int16,
                                        .range = {-1},
                                        .defaults = {{"3"}},
                                        .role = Role::irrelevant,
                                        .meaning = "Only checked against the number of brokers."});
  const Key& checkpoints_replicas = add({.name = "checkpoints.topic.replication.factor",
                                         .type = Type::int16,
                                         .range = {-1},
                                         .defaults = {{"3"}},
                                         .role = Role::irrelevant,
                                         .meaning = "Only checked against the number of brokers."});
};

const WorkerKeys& worker_keys();
const ConnectorKeys& connector_keys();

// What the MirrorMaker 2 process itself reads from the top level of its file, beside the security keys.
const Catalogue& process_keys();

}  // namespace mirrorlab::settings
