#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "replicator/live/client.hpp"
#include "replicator/live/position_store.hpp"

namespace mirrorlab::live {

struct TopicPartition {
  std::string topic;
  int partition = 0;

  auto operator<=>(const TopicPartition&) const = default;
};

enum class Bound { start, end };

// Empty if the answer does not come in time, or not for all of them.
std::optional<std::vector<Offset>> list_offsets(const Client& client, const std::vector<TopicPartition>& partitions,
                                                Bound bound, Duration timeout);

struct NewTopic {
  std::string name;
  int partitions = 0;  // Here and below, -1 is the broker's default.
  int replicas = 0;
  settings::Entries config;
};

// Lists, describes and creates one cluster's topics. Each call throws RunError if it is refused, cancelled or not
// answered within the timeout.
class Admin {
 public:
  Admin(const Properties& properties, const std::string& alias, Duration timeout, const Listener& listener,
        Cancelled cancelled);

  // With the number of partitions of each.
  std::map<std::string, int> topics();

  // The settings made on each topic itself.
  std::map<std::string, settings::Entries> configs(const std::vector<std::string>& topics);

  // It is no error if someone else has just done the same.
  void create(const std::vector<NewTopic>& topics);
  void grow(const std::string& topic, int partitions);

  // Until the cluster lists each topic with at least so many partitions.
  void await(const std::map<std::string, int>& topics);

  [[nodiscard]] const Client& client() const { return client_; }

 private:
  using Options = Owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy>;

  EventHandle request(const std::function<void(const rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)>& send);
  void check(const rd_kafka_topic_result_t* result, rd_kafka_resp_err_t done_already, const char* verb) const;
  [[noreturn]] void fail_unanswered() const;

  std::string name_;
  Duration timeout_;
  Cancelled cancelled_;
  Client client_;
};

}  // namespace mirrorlab::live
