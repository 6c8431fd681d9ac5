#include "settings/broker_config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "settings/broker_reading.hpp"
#include "settings/catalogue/broker.hpp"
#include "settings/properties.hpp"
#include "settings/values.hpp"

namespace mirrorlab::settings {
namespace {

constexpr Version kraft_in_production{3, 3};

// So that a huge count of hours or seconds means for ever, and does not overflow.
Duration times(std::int64_t count, Duration unit) { return count >= forever / unit ? forever : count * unit; }

std::optional<Bytes> size_limit(std::int64_t bytes) { return bytes < 0 ? std::nullopt : std::optional(bytes); }

std::optional<std::string> broker_key_for(std::string_view topic_key) {
  const Key* key = topic_keys().find(topic_key);
  if (key == nullptr || key->instead.empty()) return std::nullopt;
  return std::string(key->instead);
}

std::optional<std::string> topic_key_for(std::string_view broker_key) {
  const auto& broker = broker_keys();
  if (broker_key == broker.retention_hours.name || broker_key == broker.retention_minutes.name) {
    return topic_keys().retention.name + ", in milliseconds";
  }
  if (broker_key == broker.roll_hours.name) return topic_keys().segment_age.name + ", in milliseconds";
  for (const auto& [name, key] : topic_keys().keys()) {
    if (!key.instead.empty() && key.instead == broker_key) return name;
  }
  return std::nullopt;
}

struct Synonym {
  const Key* key;
  Duration unit;
};

// The first that is set, or else the last, which has the default.
Synonym winning_synonym(const Values& values, const std::vector<Synonym>& synonyms) {
  const auto winner = std::ranges::find_if(synonyms, [&](const auto& synonym) { return values.is_set(*synonym.key); });
  if (winner == synonyms.end()) return synonyms.back();
  for (auto loser = winner + 1; loser != synonyms.end(); ++loser) {
    // The stock server.properties spells out the default hours, so those are no sign of intent.
    if (!values.is_set(*loser->key) || values.text(*loser->key) == loser->key->default_in({})) continue;
    values.warn(Flaw::overridden, {*loser->key},
                fmt::format("{} is ignored: {} overrides it", loser->key->name, values.describe(*winner->key)),
                fmt::format("keep only {}, with the value that you want", winner->key->name));
  }
  return *winner;
}

bool deletes(const Values& values, const Key& policy) {
  const auto policies = values.list(policy);
  if (std::ranges::find(policies, "compact") != policies.end()) {
    values.warn(
        Flaw::not_modelled, {policy},
        fmt::format(
            "compaction ({}) is not modelled: every record stays until retention deletes it, so backlogs may be "
            "larger than real ones",
            values.describe(policy)),
        "");
  }
  return std::ranges::find(policies, "delete") != policies.end();
}

Bytes segment_size(const Values& values, const Key& key, bool at_least_a_mebibyte) {
  if (at_least_a_mebibyte && values.number(key) < MiB) {
    values.refuse(Flaw::bad_value, {key}, fmt::format("{} is below this version's least size", values.describe(key)),
                  fmt::format("use {} or more", MiB));
  }
  return values.number(key);
}

void read_topic_defaults(const Values& values, BrokerConfig& broker) {
  const auto& keys = broker_keys();
  const auto retention = winning_synonym(
      values, {{&keys.retention_ms, 1ms}, {&keys.retention_minutes, 1min}, {&keys.retention_hours, 1h}});
  const auto roll = winning_synonym(values, {{&keys.roll_ms, 1ms}, {&keys.roll_hours, 1h}});
  const auto kept = values.number(*retention.key);
  if (kept == 0) {
    values.refuse(Flaw::bad_value, {*retention.key},
                  fmt::format("the broker does not start with {}", values.describe(*retention.key)),
                  "use 1 or more, or -1 to keep records for ever");
  }
  if (kept > 0) broker.retention = times(kept, retention.unit);
  broker.retention_bytes = size_limit(values.number(keys.retention_bytes));
  broker.deletes_by_default = deletes(values, keys.cleanup_policy);

  TopicConfig& topic = broker.topic_defaults;
  topic.min_insync_replicas = values.small_number(keys.min_insync_replicas);
  topic.max_message_bytes = values.number(keys.max_message_bytes);
  topic.unclean_leader_election = values.flag(keys.unclean_election);
  if (broker.deletes_by_default) {
    topic.retention = broker.retention;
    topic.retention_bytes = broker.retention_bytes;
  }
  topic.segment_bytes = segment_size(values, keys.segment_bytes, broker.version >= Version{4, 0});
  topic.segment_age = times(values.number(*roll.key), roll.unit);
  topic.log_append_time = values.text(keys.timestamp_type) == "LogAppendTime";

  for (const auto& [name, key] : topic_keys().keys()) {
    const Key* source = keys.find(key.instead);
    if (source == &keys.retention_ms) source = retention.key;
    if (source == &keys.roll_ms) source = roll.key;
    if (source != nullptr && values.is_set(*source)) topic.origins.emplace(name, *values.origin(*source));
  }
}

void read_replication(const Values& values, BrokerConfig& broker) {
  const auto& keys = broker_keys();
  for (const Key* limit : {&keys.replica_socket_timeout, &keys.replica_lag_time}) {
    if (values.number(keys.replica_fetch_wait) <= values.number(*limit)) continue;
    values.refuse(Flaw::timer_order, {keys.replica_fetch_wait, *limit},
                  fmt::format("the broker does not start: {} exceeds {}", values.describe(keys.replica_fetch_wait),
                              values.describe(*limit)),
                  fmt::format("lower {} to {} or less", keys.replica_fetch_wait.name, values.number(*limit)));
  }
  broker.replica_lag_time_max = values.millis(keys.replica_lag_time);
  broker.replica_fetchers = values.small_number(keys.replica_fetchers);
  broker.replica_fetch_max_bytes = values.number(keys.replica_fetch_max_bytes);
  broker.replica_fetch_response_max_bytes = values.number(keys.replica_response_max_bytes);
  broker.replica_fetch_min_bytes = values.number(keys.replica_fetch_min_bytes);
  broker.replica_fetch_wait_max = values.millis(keys.replica_fetch_wait);
  broker.replica_fetch_backoff = values.millis(keys.replica_fetch_backoff);
  broker.replica_socket_timeout = values.millis(keys.replica_socket_timeout);
  broker.replica_receive_buffer = pinned_buffer(values, keys.replica_receive_buffer, -1);
  broker.request_timeout = values.millis(keys.request_timeout);
  broker.high_watermark_checkpoint_interval = values.millis(keys.checkpoint_interval);
  broker.fetch_purge_interval = values.number(keys.fetch_purge_interval);
  broker.produce_purge_interval = values.number(keys.produce_purge_interval);
}

bool uses_zookeeper(const Values& values, Version version) {
  const auto& keys = broker_keys();
  const bool has_roles = values.is_set(keys.process_roles) && !values.origin(keys.process_roles)->value.empty();
  if (version >= kraft_in_production) return values.is_set(keys.zookeeper_connect) && !has_roles;
  if (has_roles) {
    values.warn(Flaw::not_modelled, {keys.process_roles},
                "KRaft before Kafka 3.3 is not modelled: failures are detected as under ZooKeeper", "");
  }
  return true;
}

void read_controller(const Values& values, BrokerConfig& broker) {
  const auto& keys = broker_keys();
  broker.zookeeper = uses_zookeeper(values, broker.version);
  const Key& session = broker.zookeeper ? keys.zookeeper_session_timeout : keys.session_timeout;
  broker.session_timeout = values.millis(session);
  broker.heartbeat_interval = broker.zookeeper ? broker.session_timeout / 3 : values.millis(keys.heartbeat_interval);
  if (broker.heartbeat_interval >= broker.session_timeout) {
    values.refuse(Flaw::timer_order, {session, keys.heartbeat_interval},
                  fmt::format("with {} and {}, every broker would be fenced between its heartbeats",
                              values.describe(session), values.describe(keys.heartbeat_interval)),
                  "make the timeout several heartbeats long");
  }
  for (const Key* key : {&keys.zookeeper_session_timeout, &keys.session_timeout, &keys.heartbeat_interval}) {
    if (!values.is_set(*key) || (key == &keys.zookeeper_session_timeout) == broker.zookeeper) continue;
    values.warn(
        Flaw::idle_setting, {*key},
        fmt::format("{} is ignored: this cluster runs under {}", key->name, broker.zookeeper ? "ZooKeeper" : "KRaft"),
        broker.zookeeper ? "use " + session.name : "use " + session.name + ", or set zookeeper.connect");
  }
  broker.groups_replicas = values.small_number(keys.groups_replicas);
  broker.group_initial_delay = values.millis(keys.group_initial_delay);
  broker.group_min_session = values.millis(keys.group_min_session);
  broker.group_max_session = values.millis(keys.group_max_session);
  broker.controlled_shutdown = values.flag(keys.controlled_shutdown);
  if (values.flag(keys.leader_rebalance)) {
    broker.leader_rebalance_interval = times(values.number(keys.leader_rebalance_interval), 1s);
  }
}

void read_retention(const Values& values, const BrokerConfig& broker, TopicConfig& topic) {
  const auto& keys = topic_keys();
  topic.retention = broker.retention;
  topic.retention_bytes = broker.retention_bytes;
  if (values.is_set(keys.retention)) {
    topic.retention = values.number(keys.retention) < 0 ? std::nullopt : std::optional(values.millis(keys.retention));
  }
  if (values.is_set(keys.retention_bytes)) topic.retention_bytes = size_limit(values.number(keys.retention_bytes));
  if (values.is_set(keys.cleanup_policy) ? deletes(values, keys.cleanup_policy) : broker.deletes_by_default) {
    return;
  }
  topic.retention.reset();
  topic.retention_bytes.reset();
}

}  // namespace

BrokerConfig read_broker(Version version, const Entries& entries, Remarks remarks) {
  const auto& keys = broker_keys();
  const Values values(keys, version, plain_assignments(entries), remarks, broker_key_for);
  BrokerConfig broker;
  broker.version = version;
  broker.default_replication_factor = values.small_number(keys.replication_factor);
  broker.default_partitions = values.small_number(keys.partitions);
  broker.fetch_max_bytes =
      values.has(keys.fetch_max_bytes) ? values.number(keys.fetch_max_bytes) : std::numeric_limits<std::int32_t>::max();
  broker.socket_request_max_bytes = values.number(keys.request_max_bytes);
  broker.send_buffer = pinned_buffer(values, keys.send_buffer, -1);
  broker.receive_buffer = pinned_buffer(values, keys.receive_buffer, -1);
  broker.connections_max_idle = idle_limit(values, keys.max_idle);
  broker.retention_check_interval = values.millis(keys.retention_check_interval);
  read_replication(values, broker);
  read_controller(values, broker);
  read_topic_defaults(values, broker);
  broker.origins = values.origins();
  return broker;
}

BrokerConfig resolve_broker(Version version, const Entries& entries, Warnings& warnings) {
  return minding_byte_order_mark(
      entries, [&](const Entries& given, Warnings& sink) { return read_broker(version, given, sink); }, warnings);
}

TopicConfig resolve_topic(const BrokerConfig& broker, const Entries& entries, Warnings& warnings) {
  const auto& keys = topic_keys();
  const Values values(keys, broker.version, plain_assignments(entries), warnings, topic_key_for);
  TopicConfig topic = broker.topic_defaults;
  if (values.is_set(keys.min_insync_replicas))
    topic.min_insync_replicas = values.small_number(keys.min_insync_replicas);
  if (values.is_set(keys.max_message_bytes)) topic.max_message_bytes = values.number(keys.max_message_bytes);
  if (values.is_set(keys.unclean_election)) topic.unclean_leader_election = values.flag(keys.unclean_election);
  if (values.is_set(keys.segment_age)) topic.segment_age = values.millis(keys.segment_age);
  if (values.is_set(keys.timestamp_type)) topic.log_append_time = values.text(keys.timestamp_type) == "LogAppendTime";
  if (values.is_set(keys.segment_bytes)) {
    topic.segment_bytes = segment_size(values, keys.segment_bytes, broker.version >= Version{4, 1});
  }
  read_retention(values, broker, topic);
  for (const auto& [name, entry] : values.origins()) topic.origins.insert_or_assign(name, entry);
  return topic;
}

}  // namespace mirrorlab::settings
