#include "settings/mirror/clients.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/clients/families.hpp"
#include "settings/clients/translation.hpp"

namespace mirrorlab::settings {
namespace {

constexpr const char* int_max = "2147483647";
constexpr const char* long_max = "9223372036854775807";

ProducerConfig build_producer(const Client& client, const Assignments& assignments, Remarks remarks) {
  if (client.is_java()) return java_producer(client, assignments, remarks);
  return librdkafka_producer(client, to_librdkafka(ClientRole::producer, client.version, assignments, remarks),
                             remarks);
}

ConsumerConfig build_consumer(const Client& client, Assignments assignments, Remarks remarks) {
  if (client.is_java()) return java_consumer(client, assignments, remarks);
  // librdkafka hands over records one by one, so the size of a poll is the mirror's own affair.
  const Key& poll_size = java_consumer_keys().max_poll_records;
  const auto is_poll_size = [&](const Assignment& assignment) { return assignment.key == poll_size.name; };
  Assignments poll_sizes;
  std::ranges::copy_if(assignments, std::back_inserter(poll_sizes), is_poll_size);
  std::erase_if(assignments, is_poll_size);
  auto polling = java_consumer(newest_client(), poll_sizes, remarks);
  auto consumer =
      librdkafka_consumer(client, to_librdkafka(ClientRole::consumer, client.version, assignments, remarks), remarks);
  consumer.max_poll_records = polling.max_poll_records;
  consumer.origins.merge(polling.origins);
  return consumer;
}

// Connect turns idempotence off in every release in which the client's default would turn it on, but for 3.0.1.
bool connect_disables_idempotence(Version version) { return version >= Version{3, 0} && version != Version{3, 0, 1}; }

Assignments with_connect_defaults(const MirrorInput& input, const Assignments& given) {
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
  return all;
}

ProducerConfig data_producer(const MirrorInput& input, const Assignments& given, Remarks remarks) {
  // One request in flight is how Connect keeps order. librdkafka sends one partition a request, so with idempotence
  // to keep the order, that limit would only cost a round trip for each partition.
  if (!input.client.is_java()) {
    auto producer = build_producer(input.client, with_connect_defaults(input, given), remarks);
    if (producer.idempotent) return producer;
  }
  return build_producer(input.client, data_producer_assignments(input, given), remarks);
}

void force(Assignments& assignments, Assignment forced, std::string_view since, Remarks remarks) {
  const Assignment* given = winner(assignments, forced.key);
  if (given != nullptr && lowercase(trim(given->value)) != forced.value) {
    remarks.warn(
        {Flaw::overridden, given->entry.where,
         fmt::format("{} is ignored: MirrorMaker 2{} always sets it to {}", given->entry.key, since, forced.value),
         "remove it"});
  }
  assignments.push_back(std::move(forced));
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

void read_offsets_clients(const MirrorInput& input, const Assignments& worker, MirrorConfig& mirror, Remarks remarks) {
  // The lines that reach only these clients have had their warning.
  const auto& keys = java_producer_keys();
  auto producer = worker_client_keys(ClientRole::producer, input.client, worker);
  producer.insert(
      producer.end(),
      {imposed(keys.acks, "all", input.where), imposed(keys.max_in_flight, "1", input.where),
       imposed(keys.idempotence, "false", input.where), imposed(keys.delivery_timeout, int_max, input.where)});
  mirror.offsets_producer = build_producer(input.client, producer, remarks.only_refusals());

  auto consumer = worker_client_keys(ClientRole::consumer, input.client, worker);
  consumer.push_back(imposed(java_consumer_keys().offset_reset, "earliest", input.where));
  mirror.offsets_consumer = build_consumer(input.client, std::move(consumer), remarks.only_refusals());
}

}  // namespace

Assignments data_producer_assignments(const MirrorInput& input, const Assignments& given) {
  auto all = with_connect_defaults(input, given);
  all.insert(all.begin(), imposed(java_producer_keys().max_in_flight, "1", input.where));
  return all;
}

Assignments task_consumer_assignments(const MirrorInput& input, Assignments all, Remarks remarks) {
  const auto& keys = java_consumer_keys();
  force(all, imposed(*keys.find("enable.auto.commit"), "false", input.where), "", remarks);
  const auto earliest = imposed(keys.offset_reset, "earliest", input.where);
  if (mirror_maker_version(input) < Version{2, 8}) force(all, earliest, " before 2.8", remarks);
  all.insert(all.begin(), earliest);
  return all;
}

void read_clients(const MirrorInput& input, const Parts& parts, MirrorConfig& mirror, Remarks remarks) {
  mirror.consumer = build_consumer(input.client, task_consumer_assignments(input, parts.consumer, remarks), remarks);
  mirror.producer = data_producer(input, parts.producer, remarks);
  read_offsets_clients(input, parts.worker, mirror, remarks);
}

}  // namespace mirrorlab::settings
