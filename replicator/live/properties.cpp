#include "replicator/live/properties.hpp"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <algorithm>

#include "settings/catalogue/librdkafka.hpp"

namespace mirrorlab::live {
namespace {

using settings::Key;

// Leaves out the keys that the client's release does not have.
class Writer {
 public:
  explicit Writer(const settings::Client& client) : version_(client.version) {
    ensure(!client.is_java(), "a live client's config is resolved for librdkafka");
  }

  void text(const Key& key, std::string value) {
    if (key.life.contains(version_)) properties_[key.name] = std::move(value);
  }
  void number(const Key& key, std::int64_t value) { text(key, std::to_string(value)); }
  void millis(const Key& key, Duration value, std::int64_t off = 0) {
    number(key, value == forever ? off : value / 1ms);
  }

  void connection(const settings::LibrdkafkaKeys& keys, const settings::ConnectionConfig& connection) {
    millis(keys.socket_timeout, connection.request_timeout);
    number(keys.max_in_flight, connection.max_in_flight);
    millis(keys.retry_backoff, connection.retry_backoff);
    millis(keys.retry_backoff_max, connection.retry_backoff_max);
    millis(keys.reconnect_backoff, connection.reconnect_backoff);
    millis(keys.reconnect_backoff_max, connection.reconnect_backoff_max);
    millis(keys.setup_timeout, connection.setup_timeout);
    millis(keys.max_idle, connection.max_idle);
    millis(keys.refresh_interval, connection.metadata_max_age, -1);
    number(keys.leader_query_interval,
           std::min(connection.leader_query_interval / 1ms, keys.leader_query_interval.limits().high));
    number(keys.send_buffer, connection.send_buffer.value_or(0));
    number(keys.receive_buffer, connection.receive_buffer.value_or(0));
  }

  Properties take() { return std::move(properties_); }

 private:
  Version version_;
  Properties properties_;
};

const char* word_for(settings::Acks acks) {
  if (acks == settings::Acks::all) return "-1";
  return acks == settings::Acks::leader ? "1" : "0";
}

const char* word_for(settings::Compression compression) {
  switch (compression) {
    case settings::Compression::none: break;
    case settings::Compression::gzip: return "gzip";
    case settings::Compression::snappy: return "snappy";
    case settings::Compression::lz4: return "lz4";
    case settings::Compression::zstd: return "zstd";
  }
  return "none";
}

const char* word_for(settings::OffsetReset reset) {
  if (reset == settings::OffsetReset::earliest) return "earliest";
  return reset == settings::OffsetReset::latest ? "latest" : "error";
}

}  // namespace

settings::Client linked_client() {
  const int packed = rd_kafka_version();
  return {settings::ClientFamily::librdkafka, {(packed >> 24) & 0xFF, (packed >> 16) & 0xFF, (packed >> 8) & 0xFF}};
}

Properties properties_of(const settings::ProducerConfig& producer) {
  const auto& keys = settings::librdkafka_producer_keys();
  Writer writer(producer.client);
  writer.connection(keys, producer.connection);
  writer.text(keys.acks, word_for(producer.acks));
  writer.text(keys.idempotence, producer.idempotent ? "true" : "false");
  writer.number(keys.retries, producer.retries);
  writer.millis(keys.delivery_timeout, producer.delivery_timeout);
  writer.millis(keys.ack_timeout, producer.ack_timeout);
  writer.text(keys.linger, fmt::format("{}", ratio(producer.linger / 1us, 1000)));
  writer.number(keys.batch_size, producer.batch_size);
  writer.number(keys.batch_records, producer.batch_records);
  writer.number(keys.message_max_bytes, producer.max_request_size);
  writer.number(keys.buffer_kibibytes, producer.buffer_memory / KiB);
  writer.number(keys.buffer_records, producer.buffer_records);
  writer.text(keys.compression, word_for(producer.compression));
  return writer.take();
}

Properties properties_of(const settings::ConsumerConfig& consumer) {
  const auto& keys = settings::librdkafka_consumer_keys();
  Writer writer(consumer.client);
  writer.connection(keys, consumer.connection);
  writer.number(keys.fetch_min_bytes, consumer.fetch_min_bytes);
  writer.number(keys.fetch_max_bytes, consumer.fetch_max_bytes);
  // All that this does in a consumer is to be checked against fetch.max.bytes.
  writer.number(keys.message_max_bytes, std::min<Bytes>(consumer.fetch_max_bytes, 1'000'000));
  writer.number(keys.partition_fetch_bytes, consumer.partition_fetch_bytes);
  writer.millis(keys.fetch_max_wait, consumer.fetch_max_wait);
  writer.text(keys.offset_reset, word_for(consumer.offset_reset));
  writer.number(keys.queued_records, consumer.queued_records);
  writer.number(keys.queued_kibibytes, consumer.queued_bytes / KiB);
  writer.millis(keys.error_backoff, consumer.error_backoff);
  writer.millis(keys.queue_backoff, consumer.queue_backoff);
  return writer.take();
}

Properties overlaid(Properties base, const Properties& winners) {
  for (const auto& [key, value] : winners) base[key] = value;
  return base;
}

}  // namespace mirrorlab::live
