#include "settings/kafka_listings.hpp"

#include <array>

#include "base/text.hpp"
#include "settings/catalogue/broker.hpp"
#include "settings/catalogue/connect.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/catalogue/librdkafka.hpp"

namespace mirrorlab::settings {
namespace {

template <typename Enum, std::size_t size>
std::string word_for(Enum value, const std::array<const char*, size>& words) {
  return words.at(static_cast<std::size_t>(value));
}

std::string buffer_text(std::optional<Bytes> size) { return size ? std::to_string(*size) : "left to the kernel"; }

std::string default_of(const Client& client, bool in_mirror) {
  return in_mirror ? "default of a mirror on " + client.name() : "default of " + client.name();
}

template <typename Keys>
void add_connection(Listing& listing, const Keys& keys, const ConnectionConfig& connection, Version version) {
  listing.add_millis(keys.retry_backoff.name, connection.retry_backoff);
  if (keys.retry_backoff_max.life.contains(version)) {
    listing.add_millis(keys.retry_backoff_max.name, connection.retry_backoff_max);
  }
  listing.add_millis(keys.reconnect_backoff.name, connection.reconnect_backoff);
  listing.add(keys.send_buffer.name, buffer_text(connection.send_buffer));
  listing.add(keys.receive_buffer.name, buffer_text(connection.receive_buffer));
}

template <typename Keys>
void add_producer(Listing& listing, const Keys& keys, const ProducerConfig& producer) {
  listing.add(keys.acks.name, word_for(producer.acks, std::array{"0", "1", "all"}));
  listing.add_flag(keys.idempotence.name, producer.idempotent);
  listing.add_number(keys.max_in_flight.name, producer.connection.max_in_flight);
  listing.add_number(keys.retries.name, producer.retries);
  listing.add_millis(keys.delivery_timeout.name, producer.delivery_timeout);
  listing.add_millis(keys.linger.name, producer.linger);
  listing.add_number(keys.batch_size.name, producer.batch_size);
  listing.add(keys.compression.name,
              word_for(producer.compression, std::array{"none", "gzip", "snappy", "lz4", "zstd"}));
  add_connection(listing, keys, producer.connection, producer.client.version);
}

template <typename Keys>
void add_consumer(Listing& listing, const Keys& keys, const ConsumerConfig& consumer) {
  listing.add_number(keys.fetch_min_bytes.name, consumer.fetch_min_bytes);
  listing.add_number(keys.fetch_max_bytes.name, consumer.fetch_max_bytes);
  listing.add_number(keys.partition_fetch_bytes.name, consumer.partition_fetch_bytes);
  listing.add_millis(keys.fetch_max_wait.name, consumer.fetch_max_wait);
  listing.add(keys.offset_reset.name, word_for(consumer.offset_reset, std::array{"earliest", "latest", "none"}));
  add_connection(listing, keys, consumer.connection, consumer.client.version);
}

Listing consumer_listing(const std::string& owner, const ConsumerConfig& consumer, bool in_mirror) {
  Listing listing(owner + ": consumer", consumer.origins, default_of(consumer.client, in_mirror));
  if (consumer.client.is_java()) {
    add_consumer(listing, java_consumer_keys(), consumer);
    listing.add_millis(java_consumer_keys().request_timeout.name, consumer.connection.request_timeout);
  } else {
    add_consumer(listing, librdkafka_consumer_keys(), consumer);
    listing.add_millis(librdkafka_consumer_keys().socket_timeout.name, consumer.connection.request_timeout);
  }
  listing.add_number(java_consumer_keys().max_poll_records.name, consumer.max_poll_records);
  listing.add_others();
  return listing;
}

Listing connector_listing(const std::string& owner, const MirrorConfig& mirror) {
  const auto& keys = connector_keys();
  Listing listing(owner + ": connector", mirror.connector_origins, "default");
  listing.add_number(keys.max_tasks.name, mirror.max_tasks);
  listing.add(keys.topics.name, join(mirror.topics.include, ", "));
  listing.add_number(keys.replication_factor.name, mirror.replication_factor);
  listing.add(keys.tolerance.name, mirror.core.skip_failed_records ? "all" : "none");
  listing.add_millis(keys.poll_timeout.name, mirror.core.poll_timeout);
  listing.add_others();
  return listing;
}

Listing worker_listing(const std::string& owner, const MirrorConfig& mirror) {
  const auto& keys = worker_keys();
  Listing listing(owner + ": worker", mirror.worker_origins, "default");
  listing.add_millis(keys.commit_interval.name, mirror.core.commit_interval);
  listing.add_millis(keys.commit_timeout.name, mirror.core.commit_timeout);
  listing.add_millis(keys.session_timeout.name, mirror.group.session_timeout);
  listing.add_millis(keys.rebalance_delay.name, mirror.group.rebalance_delay);
  listing.add_others();
  return listing;
}

}  // namespace

Listing listing_of(const std::string& owner, const ConsumerConfig& consumer) {
  return consumer_listing(owner, consumer, false);
}

Listing listing_of(const std::string& owner, const ProducerConfig& producer, bool in_mirror) {
  Listing listing(owner + ": producer", producer.origins, default_of(producer.client, in_mirror));
  if (producer.client.is_java()) {
    const auto& keys = java_producer_keys();
    add_producer(listing, keys, producer);
    listing.add_millis(keys.request_timeout.name, producer.connection.request_timeout);
    listing.add_number(keys.max_request_size.name, producer.max_request_size);
    listing.add_number(keys.buffer_memory.name, producer.buffer_memory);
    listing.add_millis(keys.max_block.name, producer.max_block);
  } else {
    const auto& keys = librdkafka_producer_keys();
    add_producer(listing, keys, producer);
    listing.add_millis(keys.ack_timeout.name, producer.ack_timeout);
    listing.add_millis(keys.socket_timeout.name, producer.connection.request_timeout);
    listing.add_number(keys.message_max_bytes.name, producer.max_request_size);
    listing.add_number(keys.buffer_kibibytes.name, producer.buffer_memory / KiB);
  }
  listing.add_others();
  return listing;
}

Listing listing_of(const std::string& owner, const BrokerConfig& broker) {
  const auto& keys = broker_keys();
  Listing listing(owner + ": brokers", broker.origins, "default of Kafka " + broker.version.text());
  listing.add_millis(keys.replica_lag_time.name, broker.replica_lag_time_max);
  listing.add_number(keys.replica_fetchers.name, broker.replica_fetchers);
  listing.add_number(keys.replica_fetch_max_bytes.name, broker.replica_fetch_max_bytes);
  listing.add_millis(keys.replica_fetch_wait.name, broker.replica_fetch_wait_max);
  listing.add(keys.send_buffer.name, buffer_text(broker.send_buffer));
  listing.add(keys.receive_buffer.name, buffer_text(broker.receive_buffer));
  listing.add_millis((broker.zookeeper ? keys.zookeeper_session_timeout : keys.session_timeout).name,
                     broker.session_timeout);
  listing.add_flag(keys.controlled_shutdown.name, broker.controlled_shutdown);
  listing.add_others();
  return listing;
}

Listing listing_of(const std::string& owner, const TopicConfig& topic) {
  Listing listing(owner, topic.origins, "default");
  const auto& keys = topic_keys();
  listing.add_number(keys.min_insync_replicas.name, topic.min_insync_replicas);
  listing.add_number(keys.max_message_bytes.name, topic.max_message_bytes);
  listing.add_flag(keys.unclean_election.name, topic.unclean_leader_election);
  listing.add_millis(keys.retention.name, topic.retention.value_or(forever));
  listing.add(keys.retention_bytes.name, topic.retention_bytes ? std::to_string(*topic.retention_bytes) : "no limit");
  listing.add_others();
  return listing;
}

std::vector<Listing> listings_of(const std::string& owner, const MirrorConfig& mirror) {
  return {connector_listing(owner, mirror), worker_listing(owner, mirror),
          consumer_listing(owner, mirror.consumer, true), listing_of(owner, mirror.producer, true)};
}

}  // namespace mirrorlab::settings
