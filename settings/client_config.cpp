#include "settings/client_config.hpp"

#include "settings/clients/families.hpp"
#include "settings/properties.hpp"

namespace mirrorlab::settings {

ProducerConfig resolve_producer(const Client& client, const Entries& entries, Warnings& warnings) {
  const auto read = client.is_java() ? java_producer : librdkafka_producer;
  return minding_byte_order_mark(
      entries, [&](const Entries& given, Warnings& sink) { return read(client, plain_assignments(given), sink); },
      warnings);
}

ConsumerConfig resolve_consumer(const Client& client, const Entries& entries, Warnings& warnings) {
  const auto read = client.is_java() ? java_consumer : librdkafka_consumer;
  return minding_byte_order_mark(
      entries, [&](const Entries& given, Warnings& sink) { return read(client, plain_assignments(given), sink); },
      warnings);
}

}  // namespace mirrorlab::settings
