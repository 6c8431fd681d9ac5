#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"
#include "base/version.hpp"
#include "settings/setting.hpp"

// What a Kafka client runs with, once defaults, aliases and cross-key rules are applied. The Java client and
// librdkafka name many of these differently; both end up here.
namespace mirrorlab::settings {

enum class ClientFamily { java, librdkafka };

struct Client {
  ClientFamily family = ClientFamily::java;
  Version version;

  [[nodiscard]] bool is_java() const { return family == ClientFamily::java; }
  [[nodiscard]] std::string name() const { return (is_java() ? "java-" : "librdkafka-") + version.text(); }
};

// Reads "java-3.9" or "librdkafka-2.3". Warns of a version newer than the newest modelled.
Client parse_client(std::string_view name, const Location& where, Warnings& warnings);
Client newest_client();

struct ConnectionConfig {
  Duration request_timeout{};  // The client's own deadline: librdkafka's socket.timeout.ms.
  int max_in_flight = 0;
  Duration retry_backoff{};
  Duration retry_backoff_max{};  // Equal to retry_backoff on a client whose back-off is constant.
  Duration reconnect_backoff{};
  Duration reconnect_backoff_max{};
  Duration setup_timeout{};  // `forever` on a client that leaves it to the kernel.
  Duration setup_timeout_max{};
  Duration max_idle{};               // `forever` when off.
  Duration metadata_max_age{};       // The period of routine refreshes; `forever` when off.
  Duration leader_query_interval{};  // librdkafka's topic.metadata.refresh.fast.interval.ms.
  std::optional<Bytes> send_buffer;  // Empty: left to the kernel.
  std::optional<Bytes> receive_buffer;
};

enum class Acks { none, leader, all };
enum class Compression { none, gzip, snappy, lz4, zstd };

struct ProducerConfig {
  Client client;
  ConnectionConfig connection;
  Acks acks = Acks::all;
  bool idempotent = false;
  std::int64_t retries = 0;
  Duration delivery_timeout{};  // `forever` when off, and on Java before 2.1.
  Duration ack_timeout{};       // How long the broker waits for replicas: request.timeout.ms in both families.
  Duration linger{};
  Bytes batch_size = 0;
  Count batch_records = 0;  // No practical limit on Java.
  Bytes max_request_size = 0;
  Bytes buffer_memory = 0;
  Count buffer_records = 0;  // No practical limit on Java.
  Duration max_block{};      // Zero on librdkafka, which reports a full queue at once.
  Compression compression = Compression::none;
  Origins origins;
};

enum class OffsetReset { earliest, latest, none };

struct ConsumerConfig {
  Client client;
  ConnectionConfig connection;
  Bytes fetch_min_bytes = 0;
  Bytes fetch_max_bytes = 0;
  Bytes partition_fetch_bytes = 0;
  Duration fetch_max_wait{};
  Count max_poll_records = 0;  // 500 on librdkafka, where it is the driver's choice.
  OffsetReset offset_reset = OffsetReset::latest;
  // librdkafka alone: its prefetch queue and its pauses.
  Count queued_records = 0;
  Bytes queued_bytes = 0;
  Duration error_backoff{};
  Duration queue_backoff{};
  Origins origins;
};

// Both take plain client keys, throw InputError where the real client would not start, and warn of each entry that
// the real client ignores or that the model gives no effect.
ProducerConfig resolve_producer(const Client& client, const Entries& entries, Warnings& warnings);
ConsumerConfig resolve_consumer(const Client& client, const Entries& entries, Warnings& warnings);

}  // namespace mirrorlab::settings
