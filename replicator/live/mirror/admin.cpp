#include "replicator/live/mirror/admin.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <thread>

#include "base/error.hpp"
#include "base/format.hpp"
#include "replicator/live/clock.hpp"

namespace mirrorlab::live {
namespace {

constexpr auto fine = RD_KAFKA_RESP_ERR_NO_ERROR;

// Metadata cannot be asked for in a way that can be cancelled, so it is asked for in ever longer attempts.
constexpr Duration first_attempt = 1s;
constexpr Duration longest_attempt = 8s;

template <typename Handle>
auto raw(const std::vector<Handle>& handles) {
  std::vector<typename Handle::pointer> pointers;
  for (const Handle& handle : handles) pointers.push_back(handle.get());
  return pointers;
}

settings::Entries own_entries(const rd_kafka_ConfigResource_t* resource) {
  settings::Entries own;
  std::size_t count = 0;
  const auto** entries = rd_kafka_ConfigResource_configs(resource, &count);
  for (const auto* entry : std::span(entries, count)) {
    const char* value = rd_kafka_ConfigEntry_value(entry);
    if (rd_kafka_ConfigEntry_source(entry) != RD_KAFKA_CONFIG_SOURCE_DYNAMIC_TOPIC_CONFIG || value == nullptr) continue;
    if (rd_kafka_ConfigEntry_is_read_only(entry) == 0) own.push_back({rd_kafka_ConfigEntry_name(entry), value});
  }
  return own;
}

}  // namespace

std::optional<std::vector<Offset>> list_offsets(const Client& client, const std::vector<TopicPartition>& partitions,
                                                Bound bound, Duration timeout) {
  std::vector<Offset> offsets;
  if (partitions.empty()) return offsets;
  const PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(partitions.size())));
  for (const auto& [topic, partition] : partitions) {
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset =
        bound == Bound::end ? RD_KAFKA_OFFSET_END : RD_KAFKA_OFFSET_BEGINNING;
  }
  if (rd_kafka_offsets_for_times(client.get(), list.get(), whole_millis(timeout)) != fine) return std::nullopt;
  for (const auto& [topic, partition] : partitions) {
    const auto* answer = rd_kafka_topic_partition_list_find(list.get(), topic.c_str(), partition);
    if (answer->err != fine || answer->offset < 0) return std::nullopt;
    offsets.push_back(answer->offset);
  }
  return offsets;
}

Admin::Admin(const Properties& properties, const std::string& alias, Duration timeout, const Listener& listener,
             Cancelled cancelled)
    : name_(fmt::format("cluster {} at {}", alias, properties.at("bootstrap.servers"))),
      timeout_(timeout),
      cancelled_(std::move(cancelled)),
      client_(RD_KAFKA_PRODUCER, properties, "cluster " + alias, listener) {}

std::map<std::string, int> Admin::topics() {
  const Instant deadline = now() + timeout_;
  for (Duration attempt = first_attempt; now() < deadline && !cancelled_();
       attempt = std::min(2 * attempt, longest_attempt)) {
    const rd_kafka_metadata_t* answer = nullptr;
    const int wait = whole_millis(std::clamp<Duration>(deadline - now(), 1ms, attempt));
    if (rd_kafka_metadata(client_.get(), 1, nullptr, &answer, wait) != fine) {
      std::this_thread::sleep_for(glance);
      continue;
    }
    const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(answer);
    std::map<std::string, int> topics;
    for (const auto& topic : std::span(metadata->topics, metadata->topic_cnt)) {
      if (topic.partition_cnt > 0) topics[topic.topic] = topic.partition_cnt;
    }
    return topics;
  }
  fail_unanswered();
}

std::map<std::string, settings::Entries> Admin::configs(const std::vector<std::string>& topics) {
  if (topics.empty()) return {};
  std::vector<Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy>> asked;
  for (const auto& name : topics)
    asked.emplace_back(rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, name.c_str()));
  const auto answer = request([&](const auto* options, auto* queue) {
    rd_kafka_DescribeConfigs(client_.get(), raw(asked).data(), asked.size(), options, queue);
  });

  std::map<std::string, settings::Entries> configs;
  std::size_t count = 0;
  const auto** resources = rd_kafka_DescribeConfigs_result_resources(answer.get(), &count);
  for (const auto* resource : std::span(resources, count)) {
    const char* topic = rd_kafka_ConfigResource_name(resource);
    if (const auto error = rd_kafka_ConfigResource_error(resource); error != fine) {
      throw RunError(fmt::format("{} will not describe topic {}: {}", name_, topic, rd_kafka_err2str(error)));
    }
    configs[topic] = own_entries(resource);
  }
  return configs;
}

void Admin::create(const std::vector<NewTopic>& topics) {
  if (topics.empty()) return;
  std::vector<Owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy>> asked;
  for (const NewTopic& topic : topics) {
    std::array<char, 512> error{};
    asked.emplace_back(
        rd_kafka_NewTopic_new(topic.name.c_str(), topic.partitions, topic.replicas, error.data(), error.size()));
    if (!asked.back()) throw RunError(fmt::format("topic {} cannot be created: {}", topic.name, error.data()));
    for (const auto& entry : topic.config) {
      rd_kafka_NewTopic_set_config(asked.back().get(), entry.key.c_str(), entry.value.c_str());
    }
  }
  const auto answer = request([&](const auto* options, auto* queue) {
    rd_kafka_CreateTopics(client_.get(), raw(asked).data(), asked.size(), options, queue);
  });
  std::size_t count = 0;
  const auto** results = rd_kafka_CreateTopics_result_topics(answer.get(), &count);
  for (const auto* result : std::span(results, count)) check(result, RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS, "create");
}

void Admin::grow(const std::string& topic, int partitions) {
  std::array<char, 512> error{};
  const Owned<rd_kafka_NewPartitions_t, rd_kafka_NewPartitions_destroy> asked(
      rd_kafka_NewPartitions_new(topic.c_str(), partitions, error.data(), error.size()));
  if (!asked) throw RunError(fmt::format("topic {} cannot be grown: {}", topic, error.data()));
  const auto answer = request([&](const auto* options, auto* queue) {
    auto* only = asked.get();
    rd_kafka_CreatePartitions(client_.get(), &only, 1, options, queue);
  });
  std::size_t count = 0;
  const auto** results = rd_kafka_CreatePartitions_result_topics(answer.get(), &count);
  for (const auto* result : std::span(results, count)) check(result, RD_KAFKA_RESP_ERR_INVALID_PARTITIONS, "grow");
}

void Admin::await(const std::map<std::string, int>& topics) {
  for (const Instant deadline = now() + timeout_;; std::this_thread::sleep_for(glance)) {
    auto listed = this->topics();
    const auto missing = std::ranges::find_if(topics, [&](auto& topic) { return listed[topic.first] < topic.second; });
    if (missing == topics.end()) return;
    if (now() < deadline) continue;
    throw RunError(fmt::format("{} does not list topic {} with {}; check that this user may describe it", name_,
                               missing->first, counted(missing->second, "partition")));
  }
}

EventHandle Admin::request(const std::function<void(const rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)>& send) {
  const Options options(rd_kafka_AdminOptions_new(client_.get(), RD_KAFKA_ADMIN_OP_ANY));
  rd_kafka_AdminOptions_set_request_timeout(options.get(), whole_millis(timeout_), nullptr, 0);
  const QueueHandle answers(rd_kafka_queue_new(client_.get()));
  send(options.get(), answers.get());
  while (!cancelled_()) {
    EventHandle answer(rd_kafka_queue_poll(answers.get(), whole_millis(glance)));
    if (!answer) continue;
    if (rd_kafka_event_error(answer.get()) == fine) return answer;
    throw RunError(fmt::format("{} failed a request: {}", name_, rd_kafka_event_error_string(answer.get())));
  }
  fail_unanswered();
}

void Admin::check(const rd_kafka_topic_result_t* result, rd_kafka_resp_err_t done_already, const char* verb) const {
  const auto error = rd_kafka_topic_result_error(result);
  if (error == fine || error == done_already) return;
  const char* reason = rd_kafka_topic_result_error_string(result);
  throw RunError(fmt::format("{} will not {} topic {}: {}", name_, verb, rd_kafka_topic_result_name(result),
                             reason != nullptr ? reason : rd_kafka_err2str(error)));
}

void Admin::fail_unanswered() const {
  const auto complaint = client_.last_complaint();
  throw RunError(fmt::format("{} cannot be reached within {}{}; check its bootstrap.servers and security settings",
                             name_, format_duration(timeout_), complaint.empty() ? "" : ": " + complaint));
}

}  // namespace mirrorlab::live
