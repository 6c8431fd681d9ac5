#pragma once

#include <librdkafka/rdkafka.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "replicator/live/news.hpp"
#include "replicator/live/properties.hpp"
#include "replicator/live/source.hpp"

namespace mirrorlab::live {

template <auto destroy>
struct Destroyer {
  void operator()(auto* object) const { destroy(object); }
};
template <typename Object, auto destroy>
using Owned = std::unique_ptr<Object, Destroyer<destroy>>;

using TopicHandle = Owned<rd_kafka_topic_t, rd_kafka_topic_destroy>;
using QueueHandle = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using EventHandle = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;
using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

inline int whole_millis(Duration duration) { return static_cast<int>(duration / 1ms); }

// One librdkafka client, whose complaints become notices. Its topics and queues must be destroyed before it.
class Client {
 public:
  // `role` names it in messages. Throws RunError.
  Client(rd_kafka_type_t type, const Properties& properties, std::string role, Listener listener, Wake wake = {});
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  [[nodiscard]] rd_kafka_t* get() const { return handle_.get(); }
  [[nodiscard]] TopicHandle topic(const std::string& name) const;
  // Waits a moment for the leaders of its topics. Left alone, librdkafka may look for them only at its next scan, and
  // for a producer id half a second later. A cluster that does not answer is no error here.
  void find_leaders(Instant deadline) const;
  static constexpr Duration leaders_patience = 1s;

  // A producer's delivery reports, or a consumer's records. Filling it calls the Wake.
  [[nodiscard]] rd_kafka_queue_t* queue() const { return queue_.get(); }

  [[nodiscard]] std::string last_complaint() const;
  [[nodiscard]] Count produce_requests() const { return produce_requests_; }

  // At most one notice every few seconds, as an outage repeats itself.
  void complain(const std::string& text);

 private:
  struct Callbacks;

  std::string role_;
  Listener listener_;
  Wake wake_;
  std::atomic<Count> produce_requests_ = 0;
  mutable std::mutex mutex_;
  std::string last_complaint_;
  Instant quiet_until_ = Instant::min();
  Owned<rd_kafka_t, rd_kafka_destroy> handle_;
  QueueHandle queue_;
};

// Why librdkafka would refuse this setting, if it would. The reason may quote the value.
std::optional<std::string> property_problem(const std::string& key, const std::string& value);

}  // namespace mirrorlab::live
