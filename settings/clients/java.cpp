#include "settings/catalogue/java.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "settings/clients/families.hpp"
#include "settings/clients/translation.hpp"

namespace mirrorlab::settings {
namespace {

constexpr std::int64_t int_max = std::numeric_limits<std::int32_t>::max();
constexpr int consumer_in_flight = 100;

// A first value above its cap is used as it is before 3.7, and cut to the cap from then on.
void reconcile(Duration& first, Duration& cap, Version version) {
  if (version >= Version{3, 7}) first = std::min(first, cap);
  cap = std::max(first, cap);
}

template <typename Keys>
ConnectionConfig read_connection(const Values& values, const Keys& keys, Version version) {
  ConnectionConfig connection;
  connection.request_timeout = values.millis(keys.request_timeout);
  read_retry_backoff(values, keys.retry_backoff, keys.retry_backoff_max, connection);
  connection.reconnect_backoff = values.millis(keys.reconnect_backoff);
  const bool constant = values.is_set(keys.reconnect_backoff) && !values.is_set(keys.reconnect_backoff_max);
  connection.reconnect_backoff_max = values.millis(constant ? keys.reconnect_backoff : keys.reconnect_backoff_max);
  reconcile(connection.reconnect_backoff, connection.reconnect_backoff_max, version);
  const bool limits_setup = values.has(keys.setup_timeout);
  connection.setup_timeout = limits_setup ? values.millis(keys.setup_timeout) : forever;
  connection.setup_timeout_max = limits_setup ? values.millis(keys.setup_timeout_max) : forever;
  reconcile(connection.setup_timeout, connection.setup_timeout_max, version);
  connection.max_idle = idle_limit(values, keys.max_idle);
  // However short the age, refreshes are a back-off apart.
  connection.leader_query_interval = std::min(connection.retry_backoff, connection.retry_backoff_max);
  connection.metadata_max_age =
      std::max<Duration>({values.millis(keys.metadata_max_age), connection.leader_query_interval, 1ms});
  connection.send_buffer = pinned_buffer(values, keys.send_buffer, -1);
  connection.receive_buffer = pinned_buffer(values, keys.receive_buffer, -1);
  return connection;
}

// In these two releases the default reads true, but only an explicit setting has any effect (KAFKA-13598).
bool default_idempotence_is_broken(Version version) {
  return version == Version{3, 0, 0} || version == Version{3, 1, 0};
}

bool wants_idempotence(const Values& values, Version version) {
  const auto& keys = java_producer_keys();
  if (values.is_set(keys.idempotence)) return values.flag(keys.idempotence);
  if (values.is_set(keys.transactional_id)) return true;
  if (!default_idempotence_is_broken(version)) return values.flag(keys.idempotence);
  values.warn(Flaw::idempotence_off, {},
              fmt::format("Java client {} is not idempotent by default, through a bug", version.text()),
              "set enable.idempotence=true on the producer");
  return false;
}

bool read_idempotence(const Values& values, Version version) {
  const auto& keys = java_producer_keys();
  const bool transactional = values.is_set(keys.transactional_id);
  if (!wants_idempotence(values, version)) {
    if (!transactional) return false;
    values.refuse(Flaw::idempotence_conflict, {keys.idempotence},
                  fmt::format("the producer does not start: transactional.id cannot go with {}",
                              values.describe(keys.idempotence)),
                  "turn idempotence on, or remove transactional.id");
    return false;
  }
  auto conflicts = idempotence_conflicts(values, keys.acks, keys.retries, keys.max_in_flight);
  if (version < Version{1, 0} && values.is_set(keys.max_in_flight) && values.number(keys.max_in_flight) > 1) {
    conflicts = {{&keys.max_in_flight, "1"}};
  }
  for (const auto& conflict : conflicts) {
    const bool always_refused = conflict.key == &keys.max_in_flight && version >= Version{4, 0};
    if (values.is_set(keys.idempotence) || transactional || always_refused) {
      refuse_conflict(values, keys.idempotence, conflict);
    } else {
      warn_idempotence_off(values, keys.idempotence, conflict);
    }
  }
  return conflicts.empty();
}

Duration read_delivery_timeout(const Values& values) {
  const auto& keys = java_producer_keys();
  if (!values.has(keys.delivery_timeout)) return forever;
  const auto least =
      std::min(std::min(values.number(keys.linger), int_max) + values.number(keys.request_timeout), int_max);
  if (values.number(keys.delivery_timeout) >= least) return values.millis(keys.delivery_timeout);
  if (!values.is_set(keys.delivery_timeout)) return from_millis(least);
  values.refuse(
      Flaw::timer_order, {keys.delivery_timeout, keys.request_timeout, keys.linger},
      fmt::format("the producer does not start: {} is less than {} plus {}", values.describe(keys.delivery_timeout),
                  values.describe(keys.linger), values.describe(keys.request_timeout)),
      fmt::format("raise {} to {}, or lower {}", values.spelling(keys.delivery_timeout), least,
                  values.spelling(keys.request_timeout)));
  return values.millis(keys.delivery_timeout);
}

Compression read_compression(const Values& values, Version version) {
  const Key& key = java_producer_keys().compression;
  const auto compression = parse_compression(values.text(key));
  if (compression == Compression::zstd && version < Version{2, 1}) {
    values.refuse(Flaw::bad_value, {key}, "zstd is new in Kafka 2.1", "use gzip, snappy or lz4, or a newer client");
  }
  return compression;
}

// The model has no search by timestamp, and a reset to the wrong place would give a wrong count of lost records.
Assignments without_reset_by_duration(Assignments assignments, Version version, Remarks remarks) {
  const auto is_reset = [](const Assignment& given) { return given.key == java_consumer_keys().offset_reset.name; };
  const auto last = std::find_if(assignments.rbegin(), assignments.rend(), is_reset);
  if (version >= Version{4, 0} && last != assignments.rend() && trim(last->value).starts_with("by_duration")) {
    remarks.refuse({Flaw::not_modelled, last->entry.where,
                    fmt::format("{}=by_duration is not modelled", last->entry.key),
                    "try earliest and latest, between which it lies"});
    std::erase_if(assignments, is_reset);
  }
  return assignments;
}

}  // namespace

ProducerConfig java_producer(const Client& client, const Assignments& assignments, Remarks remarks) {
  const auto& keys = java_producer_keys();
  const Values values(keys, client.version, assignments, remarks,
                      [](std::string_view key) { return java_name(ClientRole::producer, key); });
  ProducerConfig producer;
  producer.client = client;
  producer.connection = read_connection(values, keys, client.version);
  producer.idempotent = read_idempotence(values, client.version);
  const bool one_in_flight = producer.idempotent && client.version < Version{1, 0};
  producer.connection.max_in_flight = one_in_flight ? 1 : values.small_number(keys.max_in_flight);
  producer.acks = producer.idempotent ? Acks::all : parse_acks(values.text(keys.acks));
  producer.retries = producer.idempotent && !values.is_set(keys.retries) ? int_max : values.number(keys.retries);
  producer.delivery_timeout = read_delivery_timeout(values);
  producer.ack_timeout = producer.connection.request_timeout;
  producer.linger = values.millis(keys.linger);
  producer.batch_size = values.number(keys.batch_size);
  producer.batch_records = unlimited_records;
  producer.max_request_size = values.number(keys.max_request_size);
  producer.buffer_memory = values.number(keys.buffer_memory);
  producer.buffer_records = unlimited_records;
  producer.max_block = values.millis(keys.max_block);
  producer.compression = read_compression(values, client.version);
  producer.origins = values.origins();
  if (producer.batch_size > producer.buffer_memory) {
    values.refuse(Flaw::size_order, {keys.batch_size, keys.buffer_memory},
                  fmt::format("every send would fail: {} exceeds {}", values.describe(keys.batch_size),
                              values.describe(keys.buffer_memory)),
                  fmt::format("raise {} to many batches' worth", values.spelling(keys.buffer_memory)));
  }
  return producer;
}

ConsumerConfig java_consumer(const Client& client, const Assignments& assignments, Remarks remarks) {
  const auto& keys = java_consumer_keys();
  const Values values(keys, client.version, without_reset_by_duration(assignments, client.version, remarks), remarks,
                      [](std::string_view key) { return java_name(ClientRole::consumer, key); });
  // Without a group, a consumer from 2.5 on has no heartbeats to time.
  if (values.is_set(*keys.find("group.id")) || client.version < Version{2, 5}) {
    check_group_timers(values, keys.heartbeat_interval, keys.session_timeout);
  }
  ConsumerConfig consumer;
  consumer.client = client;
  consumer.connection = read_connection(values, keys, client.version);
  consumer.connection.max_in_flight = consumer_in_flight;
  consumer.fetch_min_bytes = values.number(keys.fetch_min_bytes);
  consumer.fetch_max_bytes = values.number(keys.fetch_max_bytes);
  consumer.partition_fetch_bytes = values.number(keys.partition_fetch_bytes);
  consumer.fetch_max_wait = values.millis(keys.fetch_max_wait);
  consumer.max_poll_records = values.number(keys.max_poll_records);
  consumer.offset_reset = parse_offset_reset(values.text(keys.offset_reset));
  consumer.origins = values.origins();
  return consumer;
}

}  // namespace mirrorlab::settings
