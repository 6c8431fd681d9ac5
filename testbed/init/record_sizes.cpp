#include "testbed/init/record_sizes.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "replicator/live/client.hpp"
#include "replicator/live/clock.hpp"

namespace mirrorlab::init {
namespace {

// With the fetch size below, these keep what a survey reads from a busy cluster to some hundred megabytes.
constexpr Count records_a_partition = 100;
constexpr std::size_t partitions_at_once = 100;
constexpr Bytes most_bytes = 256 * MiB;

// With no group, there is nowhere to commit to. A mirror copies aborted records too, unless it is told otherwise.
const live::Properties reader_properties{{"enable.auto.commit", "false"},
                                         {"auto.commit.enable", "false"},
                                         {"enable.auto.offset.store", "false"},
                                         {"enable.partition.eof", "true"},
                                         {"isolation.level", "read_uncommitted"},
                                         {"auto.offset.reset", "error"},
                                         {"max.partition.fetch.bytes", "131072"},
                                         {"queued.max.messages.kbytes", "16384"},
                                         {"fetch.wait.max.ms", "10"}};

Bytes size_of(const rd_kafka_message_t& message) {
  std::size_t size = message.key_len + message.len;
  rd_kafka_headers_t* headers = nullptr;
  if (rd_kafka_message_headers(&message, &headers) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    const char* name = nullptr;
    const void* value = nullptr;
    std::size_t length = 0;
    for (std::size_t index = 0;
         rd_kafka_header_get_all(headers, index, &name, &value, &length) == RD_KAFKA_RESP_ERR_NO_ERROR; ++index) {
      size += std::string_view(name).size() + length;
    }
  }
  return static_cast<Bytes>(size);
}

// The last records of one partition's sample, while they are being read.
class Tail {
 public:
  Tail(const live::Client& client, rd_kafka_topic_t* topic, PartitionFlow& flow)
      : topic_(topic), flow_(flow), from_(std::max(flow.first, flow.end - records_a_partition)) {
    rd_kafka_consume_start_queue(topic_, flow.partition, from_, client.queue());
  }
  Tail(const Tail&) = delete;
  Tail& operator=(const Tail&) = delete;
  ~Tail() { rd_kafka_consume_stop(topic_, flow_.partition); }

  // Whether there is more to come.
  bool take(const rd_kafka_message_t& message) {
    const bool is_record = message.err == RD_KAFKA_RESP_ERR_NO_ERROR;
    if (is_record && message.offset < flow_.end) {
      ++records_;
      bytes_ += size_of(message);
      flow_.record_size = std::max(1.0, ratio(bytes_, records_));
      if (message.offset + 1 < flow_.end) return true;
    }
    // Markers take offsets, and are never handed over.
    const bool saw_all = is_record || message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
    if (saw_all && records_ > 0) flow_.rate *= ratio(records_, flow_.end - from_);
    return false;
  }

 private:
  rd_kafka_topic_t* topic_;
  PartitionFlow& flow_;
  Offset from_;
  Count records_ = 0;
  Bytes bytes_ = 0;
};

std::vector<PartitionFlow*> by_importance(std::vector<PartitionFlow>& flows) {
  std::vector<PartitionFlow*> order;
  for (auto& flow : flows) order.push_back(&flow);
  std::ranges::stable_sort(order, std::greater{}, &PartitionFlow::rate);
  std::map<std::string_view, const PartitionFlow*> busiest;
  for (const auto* flow : order) busiest.emplace(flow->topic, flow);
  std::ranges::stable_partition(order, [&](const PartitionFlow* flow) { return busiest[flow->topic] == flow; });
  return order;
}

}  // namespace

void measure_records(const live::Properties& access, std::vector<PartitionFlow>& flows, Duration patience,
                     const std::function<void()>& tick) {
  if (flows.empty()) return;
  const live::Client client(RD_KAFKA_CONSUMER, live::overlaid(access, reader_properties), "consumer",
                            [](const live::News& /*news*/) {});
  std::map<std::string, live::TopicHandle> topics;
  std::map<std::pair<const rd_kafka_topic_t*, int>, Tail> tails;
  const auto order = by_importance(flows);
  auto next = order.begin();
  Bytes read = 0;
  for (const Instant deadline = live::now() + patience; live::now() < deadline && read < most_bytes; tick()) {
    for (; next != order.end() && tails.size() < partitions_at_once; ++next) {
      auto& topic = topics[(*next)->topic];
      if (!topic) topic = client.topic((*next)->topic);
      tails.try_emplace({topic.get(), (*next)->partition}, client, topic.get(), **next);
    }
    if (tails.empty()) return;
    const live::Owned<rd_kafka_message_t, rd_kafka_message_destroy> message(
        rd_kafka_consume_queue(client.queue(), 100));
    if (!message) continue;
    read += static_cast<Bytes>(message->len);
    const auto tail = tails.find({message->rkt, message->partition});
    if (tail != tails.end() && !tail->second.take(*message)) tails.erase(tail);
  }
}

}  // namespace mirrorlab::init
