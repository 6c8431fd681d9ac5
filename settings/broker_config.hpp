#pragma once

#include <optional>

#include "base/units.hpp"
#include "base/version.hpp"
#include "settings/client_config.hpp"
#include "settings/setting.hpp"

namespace mirrorlab::settings {

struct TopicConfig {
  int min_insync_replicas = 1;
  Bytes max_message_bytes = 0;
  bool unclean_leader_election = false;
  std::optional<Duration> retention;  // Both empty when nothing is ever deleted, as under compaction alone.
  std::optional<Bytes> retention_bytes;
  Bytes segment_bytes = 0;
  Duration segment_age{};
  bool log_append_time = false;  // The broker stamps records itself.
  Origins origins;               // By topic key, also where the value came from the broker's key for it.
};

struct BrokerConfig {
  Version version;
  int default_replication_factor = 1;
  int default_partitions = 1;

  Duration replica_lag_time_max{};
  int replica_fetchers = 1;
  Bytes replica_fetch_max_bytes = 0;
  Bytes replica_fetch_response_max_bytes = 0;
  Bytes replica_fetch_min_bytes = 0;
  Duration replica_fetch_wait_max{};
  Duration replica_fetch_backoff{};
  Duration replica_socket_timeout{};
  std::optional<Bytes> replica_receive_buffer;  // Empty: left to the kernel.
  Duration request_timeout{};
  Duration high_watermark_checkpoint_interval{};
  Count fetch_purge_interval = 0;
  Count produce_purge_interval = 0;

  Bytes fetch_max_bytes = 0;
  Bytes socket_request_max_bytes = 0;
  std::optional<Bytes> send_buffer;
  std::optional<Bytes> receive_buffer;
  Duration connections_max_idle{};
  Duration retention_check_interval{};

  // Under ZooKeeper these two are its session timeout and a third of it.
  bool zookeeper = false;
  Duration heartbeat_interval{};
  Duration session_timeout{};
  bool controlled_shutdown = true;
  std::optional<Duration> leader_rebalance_interval;  // Empty when auto.leader.rebalance.enable is off.

  TopicConfig topic_defaults;
  // What a topic gets once its cleanup.policy has delete, even if the broker's own has not.
  bool deletes_by_default = true;
  std::optional<Duration> retention;
  std::optional<Bytes> retention_bytes;
  Origins origins;

  // As the coordinator of mirrors' workers.
  int groups_replicas = 3;
  Duration group_initial_delay{};
  Duration group_min_session{};
  Duration group_max_session = forever;
};

// Reads "3.9". Warns of a version newer than the newest modelled.
Version parse_kafka_version(std::string_view text, const Location& where, Warnings& warnings);
Version newest_kafka_version();

// Both throw InputError where the real broker would not start or would refuse the topic.
BrokerConfig resolve_broker(Version version, const Entries& entries, Warnings& warnings);
TopicConfig resolve_topic(const BrokerConfig& broker, const Entries& entries, Warnings& warnings);

}  // namespace mirrorlab::settings
