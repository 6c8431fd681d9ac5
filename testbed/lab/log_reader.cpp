#include "testbed/lab/log_reader.hpp"

#include <fmt/core.h>

namespace mirrorlab::lab {
namespace {

// A broker that has stopped leading answers a fetch without an error, so only a refresh finds the new leader. The
// partition then waits for the fetch that is parked there. Both delays would count as the pipeline's.
const Properties reader_properties{{"auto.offset.reset", "earliest"},
                                   {"enable.auto.commit", "false"},
                                   {"enable.auto.offset.store", "false"},
                                   {"enable.partition.eof", "true"},
                                   {"topic.metadata.refresh.interval.ms", "25"},
                                   {"fetch.wait.max.ms", "25"},
                                   {"fetch.error.backoff.ms", "20"},
                                   {"queued.min.messages", "1000000"},
                                   {"queued.max.messages.kbytes", "524288"},
                                   {"receive.message.max.bytes", "1000000000"}};

std::string_view view_of(const void* bytes, std::size_t size) { return {static_cast<const char*>(bytes), size}; }

}  // namespace

LogReader::LogReader(const LiveCluster& cluster, const std::vector<Place>& places)
    : places_(places),
      client_(cluster.client(RD_KAFKA_CONSUMER, reader_properties)),
      queue_(rd_kafka_queue_new(client_.get())) {
  for (const Place& place : places) {
    auto& topic = topics_[place.topic];
    if (!topic)
      topic.reset(rd_kafka_topic_new(client_.get(), cluster.spec().topics[place.topic].name.c_str(), nullptr));
    indices_[topic.get()] = place.topic;
    unfinished_.emplace(place.topic, place.partition);
    // Offset 0 saves asking for the beginning; if that has expired, the reader goes on from what is left.
    if (rd_kafka_consume_start_queue(topic.get(), place.partition, 0, queue_.get()) != 0)
      throw RunError(
          fmt::format("cannot read from '{}': {}", cluster.spec().name, rd_kafka_err2str(rd_kafka_last_error())));
  }
}

LogReader::~LogReader() {
  for (const Place& place : places_) rd_kafka_consume_stop(topics_[place.topic].get(), place.partition);
}

Count LogReader::poll(const std::function<void(const Record&)>& take) {
  constexpr Count enough_at_once = 50'000;  // The lab has other things to attend to.
  rd_kafka_poll(client_.get(), 0);
  Count taken = 0;
  while (taken < enough_at_once) {
    const Owned<rd_kafka_message_t, rd_kafka_message_destroy> message(rd_kafka_consume_queue(queue_.get(), 0));
    if (!message) break;
    if (message->rkt == nullptr) continue;
    const Place place{places_.front().cluster, indices_.at(message->rkt), message->partition};
    if (message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) unfinished_.erase({place.topic, place.partition});
    if (message->err != 0) continue;
    take({place, message->offset, view_of(message->key, message->key_len), view_of(message->payload, message->len)});
    ++taken;
  }
  return taken;
}

std::map<PartitionKey, Offset> log_starts(const LiveCluster& cluster, const Layout& layout,
                                          const std::vector<Place>& places) {
  constexpr int patience_millis = 5000;
  if (places.empty()) return {};
  const Client client = cluster.client(RD_KAFKA_CONSUMER, {});
  const Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy> list(
      rd_kafka_topic_partition_list_new(static_cast<int>(places.size())));
  const auto name_of = [&](Place place) { return cluster.spec().topics[place.topic].name.c_str(); };
  for (const Place& place : places)
    rd_kafka_topic_partition_list_add(list.get(), name_of(place), place.partition)->offset = RD_KAFKA_OFFSET_BEGINNING;
  rd_kafka_offsets_for_times(client.get(), list.get(), patience_millis);
  std::map<PartitionKey, Offset> starts;
  for (const Place& place : places) {
    const auto* answer = rd_kafka_topic_partition_list_find(list.get(), name_of(place), place.partition);
    if (answer->err == 0 && answer->offset >= 0) starts[layout.key_of(place)] = answer->offset;
  }
  return starts;
}

}  // namespace mirrorlab::lab
