#include "settings/catalogue/owners.hpp"

#include <array>

#include "settings/catalogue/broker.hpp"
#include "settings/catalogue/connect.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/catalogue/librdkafka.hpp"

namespace mirrorlab::settings {
namespace {

// Tutorials still hand these down.
struct ScalaClientKeys : Catalogue {
  ScalaClientKeys() : Catalogue({.owner = "the Scala clients, which Kafka 2.0 removed"}) {
    irrelevant(R"(
    compressed.topics consumer.id consumer.timeout.ms dual.commit.enabled key.serializer.class num.consumer.fetchers
    offsets.storage producer.type queue.enqueue.timeout.ms queued.max.message.chunks rebalance.backoff.ms
    rebalance.max.retries refresh.leader.backoff.ms serializer.class)");
  }
};

}  // namespace

std::optional<std::string_view> real_owner(std::string_view key) {
  static const ScalaClientKeys scala_client_keys;
  const std::array<const Catalogue*, 9> catalogues{&java_producer_keys(),
                                                   &java_consumer_keys(),
                                                   &broker_keys(),
                                                   &topic_keys(),
                                                   &worker_keys(),
                                                   &connector_keys(),
                                                   &scala_client_keys,
                                                   &librdkafka_producer_keys(),
                                                   &librdkafka_consumer_keys()};
  for (const auto* catalogue : catalogues) {
    if (catalogue->find(key) != nullptr) return catalogue->traits().owner;
  }
  return std::nullopt;
}

}  // namespace mirrorlab::settings
