#include "testbed/lab/client.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/error.hpp"

namespace mirrorlab::lab {
namespace {

constexpr int admin_millis = 60'000;

using Queue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using Event = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;
using AdminOptions = Owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy>;
using ErrorText = std::array<char, 512>;

const Properties quick_to_follow{{"client.id", "mirrorlab-lab"},
                                 {"log_level", "0"},
                                 {"allow.auto.create.topics", "false"},
                                 {"enable.sparse.connections", "false"},
                                 {"socket.nagle.disable", "true"},
                                 {"socket.timeout.ms", "2000"},
                                 {"api.version.request.timeout.ms", "2000"},
                                 {"reconnect.backoff.ms", "50"},
                                 {"reconnect.backoff.max.ms", "250"},
                                 {"topic.metadata.refresh.interval.ms", "500"},
                                 {"topic.metadata.refresh.fast.interval.ms", "50"},
                                 {"metadata.max.age.ms", "900000"}};

AdminOptions patient_options(const Client& client) {
  AdminOptions options(rd_kafka_AdminOptions_new(client.get(), RD_KAFKA_ADMIN_OP_ANY));
  rd_kafka_AdminOptions_set_request_timeout(options.get(), admin_millis, nullptr, 0);
  rd_kafka_AdminOptions_set_operation_timeout(options.get(), admin_millis / 2, nullptr, 0);
  return options;
}

Owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> describe(const NewTopic& topic) {
  ErrorText error{};
  Owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> described(rd_kafka_NewTopic_new(
      topic.name.c_str(), static_cast<int>(topic.replicas.size()), -1, error.data(), error.size()));
  if (!described) throw RunError(fmt::format("cannot create topic '{}': {}", topic.name, error.data()));
  for (int partition = 0; partition < std::ssize(topic.replicas); ++partition) {
    std::vector<int> ids = topic.replicas[partition];
    rd_kafka_NewTopic_set_replica_assignment(described.get(), partition, ids.data(), ids.size(), nullptr, 0);
  }
  for (const auto& [key, value] : topic.config)
    rd_kafka_NewTopic_set_config(described.get(), key.c_str(), value.c_str());
  return described;
}

}  // namespace

void destroy_client(rd_kafka_t* client) {
  if (rd_kafka_type(client) == RD_KAFKA_PRODUCER) {
    rd_kafka_purge(client, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT | RD_KAFKA_PURGE_F_NON_BLOCKING);
  }
  rd_kafka_destroy(client);
}

Client make_client(rd_kafka_type_t type, const std::string& address, const Properties& more) {
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> config(rd_kafka_conf_new());
  ErrorText error{};
  for (const Properties& properties : {quick_to_follow, Properties{{"bootstrap.servers", address}}, more}) {
    for (const auto& [key, value] : properties) {
      if (rd_kafka_conf_set(config.get(), key.c_str(), value.c_str(), error.data(), error.size()) != RD_KAFKA_CONF_OK)
        throw RunError(fmt::format("librdkafka refuses the lab's {}: {}", key, error.data()));
    }
  }
  rd_kafka_conf_set_log_cb(config.get(), nullptr);
  if (type == RD_KAFKA_PRODUCER) rd_kafka_conf_set_events(config.get(), RD_KAFKA_EVENT_DR);
  Client client(rd_kafka_new(type, config.get(), error.data(), error.size()));
  if (!client) throw RunError(fmt::format("cannot make a Kafka client: {}", error.data()));
  std::ignore = config.release();  // The client has taken it.
  return client;
}

std::optional<Census> take_census(const Client& client, Duration patience) {
  const rd_kafka_metadata_t* answer = nullptr;
  if (rd_kafka_metadata(client.get(), 1, nullptr, &answer, static_cast<int>(patience / 1ms)) != 0) return std::nullopt;
  const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(answer);
  Census census;
  for (const auto& broker : std::span(metadata->brokers, metadata->broker_cnt)) census.brokers.push_back(broker.id);
  std::ranges::sort(census.brokers);
  for (const auto& topic : std::span(metadata->topics, metadata->topic_cnt)) {
    census.topics[topic.topic] = std::ranges::all_of(std::span(topic.partitions, topic.partition_cnt),
                                                     [](const auto& partition) { return partition.leader >= 0; });
  }
  return census;
}

void create_topics(const Client& client, const std::vector<NewTopic>& topics, std::vector<std::string>& created) {
  if (topics.empty()) return;
  std::vector<decltype(describe(topics.front()))> owners;
  std::vector<rd_kafka_NewTopic_t*> described;
  for (const NewTopic& topic : topics) described.push_back(owners.emplace_back(describe(topic)).get());
  const Queue queue(rd_kafka_queue_new(client.get()));
  rd_kafka_CreateTopics(client.get(), described.data(), described.size(), patient_options(client).get(), queue.get());
  const Event answer(rd_kafka_queue_poll(queue.get(), -1));
  if (rd_kafka_event_error(answer.get()) != 0)
    throw RunError(fmt::format("cannot create topics: {}", rd_kafka_event_error_string(answer.get())));

  std::size_t count = 0;
  const auto** results = rd_kafka_CreateTopics_result_topics(rd_kafka_event_CreateTopics_result(answer.get()), &count);
  std::string trouble;
  for (const auto* result : std::span(results, count)) {
    const char* name = rd_kafka_topic_result_name(result);
    const char* reason = rd_kafka_topic_result_error_string(result);
    if (rd_kafka_topic_result_error(result) == 0) {
      created.emplace_back(name);
    } else {
      trouble = fmt::format("cannot create topic '{}': {}", name, reason != nullptr ? reason : "refused");
    }
  }
  if (!trouble.empty()) throw RunError(trouble);
}

bool delete_topics(const Client& client, const std::vector<std::string>& names) {
  if (names.empty()) return true;
  std::vector<rd_kafka_DeleteTopic_t*> described;
  for (const auto& name : names) described.push_back(rd_kafka_DeleteTopic_new(name.c_str()));
  const Queue queue(rd_kafka_queue_new(client.get()));
  rd_kafka_DeleteTopics(client.get(), described.data(), described.size(), patient_options(client).get(), queue.get());
  rd_kafka_DeleteTopic_destroy_array(described.data(), described.size());
  const Event answer(rd_kafka_queue_poll(queue.get(), -1));
  if (rd_kafka_event_error(answer.get()) != 0) return false;
  std::size_t count = 0;
  const auto** results = rd_kafka_DeleteTopics_result_topics(rd_kafka_event_DeleteTopics_result(answer.get()), &count);
  return std::ranges::all_of(std::span(results, count),
                             [](const auto* result) { return rd_kafka_topic_result_error(result) == 0; });
}

}  // namespace mirrorlab::lab
