#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "replicator/core/config.hpp"
#include "settings/client_config.hpp"
#include "settings/setting.hpp"

namespace mirrorlab::settings {

enum class Dialect { apache, srm };

// All that a user said about one mirror. The inline maps take plain keys and beat the file.
struct MirrorInput {
  Location where;  // Of the pipeline, for errors that no line causes.
  Client client;
  Dialect dialect = Dialect::apache;
  std::string from;  // The scenario's cluster names: the aliases when there is no file, and a hint at its flow.
  std::string to;
  std::optional<Entry> flow;  // Its value is "A->B".
  bool has_file = false;
  Entries file;
  Entries consumer;
  Entries producer;
  Entries worker;
  Entries connector;
};

// How workers share out tasks.
struct GroupConfig {
  Duration session_timeout{};
  Duration heartbeat_interval{};
  Duration rebalance_delay{};
};

enum class MirrorPart { consumer, producer, worker, connector };

// A topic that MirrorMaker 2 creates, and the key that says with how many replicas.
struct ReplicaNeed {
  std::string key;
  int replicas = 0;
  bool on_source = false;
  std::optional<Entry> origin;  // Empty at the default.
};

// One flow of MirrorMaker 2, as it would really run.
struct MirrorConfig {
  Dialect dialect = Dialect::apache;
  std::string source_alias;  // As the file's prefixes spell them.
  std::string target_alias;
  core::Config core;
  core::TopicRules topics;
  int max_tasks = 1;
  bool contiguous_dealing = false;
  int replication_factor = 2;  // Of the topics that it creates; -1 is the target's default.
  ConsumerConfig consumer;
  ProducerConfig producer;
  GroupConfig group;

  // The worker's own topic on the target, and its clients for it.
  std::string offsets_topic;
  int offsets_partitions = 25;
  int offsets_replication_factor = 3;  // -1 is the target's default.
  ProducerConfig offsets_producer;
  ConsumerConfig offsets_consumer;

  std::vector<std::string> uncopied_topic_keys;  // Patterns.
  std::vector<ReplicaNeed> replica_needs;

  Origins worker_origins;
  Origins connector_origins;

  bool emits_heartbeats = false;
};

// Throws InputError where MirrorMaker 2 would not start, and warns of each line that it would ignore.
MirrorConfig resolve_mirror(const MirrorInput& input, Warnings& warnings);

// The entries of a source topic's own config that the mirror copies to the topic that it creates.
Entries copied_topic_entries(const MirrorConfig& mirror, const Entries& source_topic);

// Throws, or warns where only a default is at fault, if one of the mirror's topics needs more brokers than there are.
void check_replication_factors(const MirrorConfig& mirror, int source_brokers, int target_brokers,
                               const Location& pipeline, Warnings& warnings);

// How to write `key` in this mirror's file so that it reaches `part`, and wins over what the file says now.
std::string working_spelling(const MirrorConfig& mirror, MirrorPart part, std::string_view key);

}  // namespace mirrorlab::settings
