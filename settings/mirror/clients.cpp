#include "settings/mirror/clients.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/clients/families.hpp"
#include "settings/clients/translation.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

constexpr const char* int_max = "2147483647";
constexpr const char* long_max = "9223372036854775807";

ProducerConfig build_producer(const Client& client, const Assignments& assignments, Warnings& warnings) {
  if (client.is_java()) return java_producer(client, assignments, warnings);
  return librdkafka_producer(client, to_librdkafka(ClientRole::producer, client.version, assignments, warnings),
                             warnings);
}

ConsumerConfig build_consumer(const Client& client, Assignments assignments, Warnings& warnings) {
  if (client.is_java()) return java_consumer(client, assignments, warnings);
  // librdkafka hands over records one by one, so the size of a poll is the mirror's own affair.
  const Key& poll_size = java_consumer_keys().max_poll_records;
  const auto is_poll_size = [&](const Assignment& assignment) { return assignment.key == poll_size.name; };
  Assignments poll_sizes;
  std::ranges::copy_if(assignments, std::back_inserter(poll_sizes), is_poll_size);
  std::erase_if(assignments, is_poll_size);
  auto polling = java_consumer(newest_client(), poll_sizes, warnings);
  auto consumer =
      librdkafka_consumer(client, to_librdkafka(ClientRole::consumer, client.version, assignments, warnings), warnings);
  consumer.max_poll_records = polling.max_poll_records;
  consumer.origins.merge(polling.origins);
  return consumer;
}

// Connect turns idempotence off in every release in which the client's default would turn it on, but for 3.0.1.
bool connect_disables_idempotence(Version version) { return version >= Version{3, 0} && version != Version{3, 0, 1}; }

ProducerConfig data_producer(const MirrorInput& input, const Assignments& given, Warnings& warnings) {
  const auto& keys = java_producer_keys();
  const auto version = mirror_maker_version(input);
  Assignments all{imposed(keys.acks, "all", input.where), imposed(keys.delivery_timeout, int_max, input.where),
                  imposed(keys.max_block, long_max, input.where)};
  if (version < Version{3, 0}) all.push_back(imposed(keys.request_timeout, int_max, input.where));
  if (connect_disables_idempotence(version)) {
    all.push_back(imposed(keys.idempotence, input.client.is_java() ? "false" : "true", input.where));
  }
  if (!input.client.is_java()) {
    // librdkafka's own limits would hold a gibibyte a task, and refuse records that MirrorMaker 2 copies.
    for (const Key* key : {&keys.buffer_memory, &keys.max_request_size}) {
      all.push_back(imposed(*key, std::string(*key->default_in(version)), input.where));
    }
  }
  all.insert(all.end(), given.begin(), given.end());

  // One request in flight is how Connect keeps order. librdkafka sends one partition a request, so with idempotence
  // to keep the order, that limit would only cost a round trip for each partition.
  if (!input.client.is_java()) {
    auto producer = build_producer(input.client, all, warnings);
    if (producer.idempotent) return producer;
  }
  all.insert(all.begin(), imposed(keys.max_in_flight, "1", input.where));
  return build_producer(input.client, all, warnings);
}

void force(Assignments& assignments, Assignment forced, std::string_view since, Warnings& warnings) {
  const Assignment* given = winner(assignments, forced.key);
  if (given != nullptr && lowercase(trim(given->value)) != forced.value) {
    warn(warnings, given->entry.where,
         fmt::format("{} is ignored: MirrorMaker 2{} always sets it to {}", given->entry.key, since, forced.value),
         "remove it");
  }
  assignments.push_back(std::move(forced));
}

ConsumerConfig task_consumer(const MirrorInput& input, Assignments all, Warnings& warnings) {
  const auto& keys = java_consumer_keys();
  force(all, imposed(*keys.find("enable.auto.commit"), "false", input.where), "", warnings);
  const auto earliest = imposed(keys.offset_reset, "earliest", input.where);
  if (mirror_maker_version(input) < Version{2, 8}) force(all, earliest, " before 2.8", warnings);
  all.insert(all.begin(), earliest);
  return build_consumer(input.client, std::move(all), warnings);
}

// The worker hands its whole config to the clients of its own topics.
Assignments worker_client_keys(ClientRole role, const Client& client, const Assignments& worker) {
  Assignments kept;
  for (const auto& assignment : worker) {
    const Key* key = java_keys(role).find(assignment.key);
    if (key == nullptr && !client.is_java()) key = librdkafka_keys(role).find(assignment.key);
    if (key != nullptr && key->role == Role::modelled) kept.push_back(assignment);
  }
  return kept;
}

void read_offsets_clients(const MirrorInput& input, const Assignments& worker, MirrorConfig& mirror) {
  // The lines that reach only these clients have had their warning.
  Warnings repeated;
  const auto& keys = java_producer_keys();
  auto producer = worker_client_keys(ClientRole::producer, input.client, worker);
  producer.insert(
      producer.end(),
      {imposed(keys.acks, "all", input.where), imposed(keys.max_in_flight, "1", input.where),
       imposed(keys.idempotence, "false", input.where), imposed(keys.delivery_timeout, int_max, input.where)});
  mirror.offsets_producer = build_producer(input.client, producer, repeated);

  auto consumer = worker_client_keys(ClientRole::consumer, input.client, worker);
  consumer.push_back(imposed(java_consumer_keys().offset_reset, "earliest", input.where));
  mirror.offsets_consumer = build_consumer(input.client, std::move(consumer), repeated);
}

}  // namespace

void read_clients(const MirrorInput& input, const Parts& parts, MirrorConfig& mirror, Warnings& warnings) {
  mirror.consumer = task_consumer(input, parts.consumer, warnings);
  mirror.producer = data_producer(input, parts.producer, warnings);
  read_offsets_clients(input, parts.worker, mirror);
}

}  // namespace mirrorlab::settings
