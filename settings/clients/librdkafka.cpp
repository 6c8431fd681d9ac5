#include "settings/catalogue/librdkafka.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "settings/catalogue/java.hpp"
#include "settings/clients/families.hpp"
#include "settings/clients/translation.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

constexpr Bytes fetch_framing = 512;

void refuse(const Values& values, Flaw flaw, const Key& key, std::string_view relation, const Key& other,
            std::string fix) {
  values.refuse(
      flaw, {key, other},
      fmt::format("librdkafka does not start: {} {} {}", values.describe(key), relation, values.describe(other)),
      std::move(fix));
}

// librdkafka has one table of keys, so each kind of client accepts those of the other kind, and ignores them.
Values read_values(ClientRole role, Version version, const Assignments& assignments, Remarks remarks) {
  const Catalogue& own = librdkafka_keys(role);
  const Catalogue& other = librdkafka_keys(role == ClientRole::producer ? ClientRole::consumer : ClientRole::producer);
  Assignments kept;
  for (const auto& assignment : assignments) {
    const auto& entry = assignment.entry;
    if (own.find(assignment.key) == nullptr && other.find(assignment.key) != nullptr) {
      remarks.warn({Flaw::foreign_key, entry.where,
                    fmt::format("{} is ignored: it is a setting of {}", entry.key, other.traits().owner), "remove it"});
    } else if (own.find(assignment.key) == nullptr && java_keys(role).find(assignment.key) != nullptr) {
      const auto name = librdkafka_name(role, assignment.key);
      remarks.refuse({Flaw::foreign_key, entry.where,
                      fmt::format("librdkafka refuses {}, which is a key of the Java client", shown_key(entry)),
                      name ? "write " + *name : "remove it; librdkafka has nothing like it", name.value_or("")});
    } else {
      kept.push_back(assignment);
    }
  }
  return {own, version, kept, remarks};
}

Duration unless_off(Duration period) { return period > 0s ? period : forever; }

ConnectionConfig read_connection(const Values& values, const LibrdkafkaKeys& keys) {
  if (values.number(keys.reconnect_backoff) > values.number(keys.reconnect_backoff_max)) {
    refuse(values, Flaw::timer_order, keys.reconnect_backoff, "exceeds", keys.reconnect_backoff_max,
           "raise " + values.spelling(keys.reconnect_backoff_max));
  }
  ConnectionConfig connection;
  connection.request_timeout = values.millis(keys.socket_timeout);
  connection.max_in_flight = values.small_number(keys.max_in_flight);
  read_retry_backoff(values, keys.retry_backoff, keys.retry_backoff_max, connection);
  connection.reconnect_backoff = values.millis(keys.reconnect_backoff);
  connection.reconnect_backoff_max = values.millis(keys.reconnect_backoff_max);
  connection.setup_timeout = values.millis(keys.setup_timeout);
  connection.setup_timeout_max = connection.setup_timeout;
  connection.max_idle = unless_off(values.millis(keys.max_idle));
  connection.metadata_max_age = unless_off(values.millis(keys.refresh_interval));
  const bool follows_backoff = values.has(keys.retry_backoff_max) && !values.is_set(keys.leader_query_interval);
  connection.leader_query_interval = values.millis(follows_backoff ? keys.retry_backoff : keys.leader_query_interval);
  connection.send_buffer = pinned_buffer(values, keys.send_buffer, 0);
  connection.receive_buffer = pinned_buffer(values, keys.receive_buffer, 0);
  return connection;
}

bool read_idempotence(const Values& values) {
  const auto& keys = librdkafka_producer_keys();
  const bool transactional = values.is_set(keys.transactional_id);
  const bool wanted = values.is_set(keys.idempotence) ? values.flag(keys.idempotence) : transactional;
  if (!wanted) {
    if (transactional)
      refuse(values, Flaw::idempotence_conflict, keys.transactional_id, "cannot go with", keys.idempotence,
             "turn idempotence on");
    if (values.flag(keys.gapless))
      refuse(values, Flaw::idempotence_conflict, keys.gapless, "cannot go with", keys.idempotence,
             "turn idempotence on");
    return false;
  }
  if (values.number(keys.backpressure_threshold) > 1) {
    refuse(values, Flaw::idempotence_conflict, keys.backpressure_threshold, "cannot go with", keys.idempotence,
           "remove the threshold");
  }
  // A mirror turns idempotence on for its user, and gives way to their settings as Java's default does.
  const bool insisted = transactional || values.origin(keys.idempotence).has_value();
  const auto conflicts = idempotence_conflicts(values, keys.acks, keys.retries, keys.max_in_flight);
  for (const auto& conflict : conflicts) {
    (insisted ? refuse_conflict : warn_idempotence_off)(values, keys.idempotence, conflict);
  }
  return conflicts.empty();
}

Duration read_linger(const Values& values, Duration delivery_timeout) {
  const auto& keys = librdkafka_producer_keys();
  const auto linger = values.millis(keys.linger);
  if (delivery_timeout > linger) return linger;
  if (!values.is_set(keys.linger)) return delivery_timeout - 100us;
  refuse(values, Flaw::timer_order, keys.delivery_timeout, "does not exceed", keys.linger,
         "raise " + values.spelling(keys.delivery_timeout));
  return linger;
}

Bytes read_fetch_max_bytes(const Values& values) {
  const auto& keys = librdkafka_consumer_keys();
  auto limit = values.number(keys.fetch_max_bytes);
  if (!values.is_set(keys.fetch_max_bytes)) {
    limit =
        std::max(std::min(limit, values.number(keys.queued_kibibytes) * KiB), values.number(keys.message_max_bytes));
  } else if (limit < values.number(keys.message_max_bytes)) {
    refuse(values, Flaw::size_order, keys.fetch_max_bytes, "is less than", keys.message_max_bytes,
           fmt::format("raise {} to {}", values.spelling(keys.fetch_max_bytes), values.number(keys.message_max_bytes)));
  }
  if (values.is_set(keys.receive_max_bytes) && values.number(keys.receive_max_bytes) < limit + fetch_framing) {
    refuse(values, Flaw::size_order, keys.receive_max_bytes, "cannot hold a response of", keys.fetch_max_bytes,
           fmt::format("raise {} to {}, or remove it", values.spelling(keys.receive_max_bytes), limit + fetch_framing));
  }
  return limit;
}

}  // namespace

ProducerConfig librdkafka_producer(const Client& client, const Assignments& assignments, Remarks remarks) {
  const auto& keys = librdkafka_producer_keys();
  const auto values = read_values(ClientRole::producer, client.version, assignments, remarks);
  ProducerConfig producer;
  producer.client = client;
  producer.connection = read_connection(values, keys);
  producer.idempotent = read_idempotence(values);
  if (producer.idempotent) {
    producer.connection.max_in_flight = std::min(producer.connection.max_in_flight, most_idempotent_in_flight);
  }
  producer.acks = parse_acks(values.text(keys.acks));
  producer.retries = values.number(keys.retries);
  producer.delivery_timeout = unless_off(values.millis(keys.delivery_timeout));
  producer.ack_timeout = values.millis(keys.ack_timeout);
  producer.linger = read_linger(values, producer.delivery_timeout);
  producer.batch_size = values.number(keys.batch_size);
  producer.batch_records = values.number(keys.batch_records);
  producer.max_request_size = values.number(keys.message_max_bytes);
  producer.buffer_memory = values.number(keys.buffer_kibibytes) * KiB;
  producer.buffer_records =
      values.number(keys.buffer_records) == 0 ? unlimited_records : values.number(keys.buffer_records);
  producer.compression = parse_compression(values.text(keys.compression));
  producer.origins = values.origins();
  return producer;
}

ConsumerConfig librdkafka_consumer(const Client& client, const Assignments& assignments, Remarks remarks) {
  const auto& keys = librdkafka_consumer_keys();
  const auto values = read_values(ClientRole::consumer, client.version, assignments, remarks);
  if (values.number(keys.max_poll_interval) < values.number(keys.session_timeout)) {
    refuse(values, Flaw::timer_order, keys.max_poll_interval, "is less than", keys.session_timeout,
           "raise " + values.spelling(keys.max_poll_interval));
  }
  ConsumerConfig consumer;
  consumer.client = client;
  consumer.connection = read_connection(values, keys);
  consumer.fetch_min_bytes = values.number(keys.fetch_min_bytes);
  consumer.fetch_max_bytes = read_fetch_max_bytes(values);
  consumer.partition_fetch_bytes = values.number(keys.partition_fetch_bytes);
  consumer.fetch_max_wait = values.millis(keys.fetch_max_wait);
  consumer.max_poll_records = java_consumer(newest_client(), {}, remarks).max_poll_records;
  consumer.offset_reset = parse_offset_reset(values.text(keys.offset_reset));
  consumer.queued_records = values.number(keys.queued_records);
  consumer.queued_bytes = values.number(keys.queued_kibibytes) * KiB;
  consumer.error_backoff = values.millis(keys.error_backoff);
  consumer.queue_backoff = values.millis(keys.queue_backoff);
  consumer.origins = values.origins();
  return consumer;
}

}  // namespace mirrorlab::settings
