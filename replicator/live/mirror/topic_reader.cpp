#include "replicator/live/mirror/topic_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "replicator/live/clock.hpp"

namespace mirrorlab::live {
namespace {

constexpr Count largest_poll = 1'000'000;

// The end of a partition is the only word of the transaction markers just before it.
const Properties reader_properties{{"enable.partition.eof", "true"},
                                   {"enable.auto.commit", "false"},
                                   {"auto.commit.enable", "false"},
                                   {"enable.auto.offset.store", "false"}};

// After any other error librdkafka may go on behind the records that it could not read.
bool passes_by_itself(rd_kafka_resp_err_t error) {
  switch (error) {
    case RD_KAFKA_RESP_ERR__TRANSPORT:
    case RD_KAFKA_RESP_ERR__TIMED_OUT:
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
    case RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION:
    case RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT: return true;
    default: return false;
  }
}

std::string_view view(const void* data, std::size_t size) { return {static_cast<const char*>(data), size}; }

}  // namespace

TopicReader::TopicReader(const Properties& properties, Count poll_size, std::shared_ptr<Progress> progress,
                         const std::vector<core::Position>& committed, const Listener& listener, Wake wake)
    : progress_(std::move(progress)),
      client_(RD_KAFKA_CONSUMER, overlaid(properties, reader_properties), "consumer", listener, std::move(wake)),
      messages_(std::min(poll_size, largest_poll)) {
  try {
    start(properties, committed);
  } catch (...) {
    stop();
    throw;
  }
}

TopicReader::~TopicReader() { stop(); }

void TopicReader::start(const Properties& properties, const std::vector<core::Position>& committed) {
  const auto& reset = properties.at("auto.offset.reset");
  std::vector<Offset> starts(progress_->partitions.size(),
                             reset == "latest" ? RD_KAFKA_OFFSET_END : RD_KAFKA_OFFSET_BEGINNING);
  for (const auto& [partition, next] : committed) starts.at(partition) = next;

  for (const TopicPartition& one : progress_->partitions) {
    if (!topics_.contains(one.topic)) topics_[one.topic] = client_.topic(one.topic);
  }
  client_.find_leaders(now() + Client::leaders_patience);

  for (core::PartitionId index = 0; index < std::ssize(starts); ++index) {
    const auto& [name, partition] = progress_->partitions[index];
    if (starts[index] < 0 && reset == "error") {
      throw RunError(fmt::format("{}-{} has no committed offset, and auto.offset.reset is none", name, partition));
    }
    const auto& topic = topics_.at(name);
    progress_->next[index] = starts[index];
    if (rd_kafka_consume_start_queue(topic.get(), partition, starts[index], client_.queue()) != 0) {
      throw RunError(fmt::format("cannot read {}-{}: {}", name, partition, rd_kafka_err2str(rd_kafka_last_error())));
    }
    started_[{topic.get(), partition}] = index;
  }
}

void TopicReader::stop() {
  release();
  for (const auto& [key, index] : started_) {
    rd_kafka_consume_stop(topics_.at(progress_->partitions[index].topic).get(), key.second);
  }
}

void TopicReader::release() {
  for (auto* message : std::span(messages_).first(std::exchange(held_, 0))) rd_kafka_message_destroy(message);
}

void TopicReader::poll(std::vector<Record>& records) {
  do {
    release();
    held_ = std::max<ssize_t>(rd_kafka_consume_batch_queue(client_.queue(), 0, messages_.data(), messages_.size()), 0);
    for (const auto* message : std::span(messages_).first(held_)) read(*message, records);
  } while (held_ > 0 && records.empty());
}

void TopicReader::read(const rd_kafka_message_t& message, std::vector<Record>& records) {
  const auto found = started_.find({message.rkt, message.partition});
  if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR && message.err != RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    const auto text = fmt::format("cannot read {}-{}: {}", message.rkt ? rd_kafka_topic_name(message.rkt) : "a topic",
                                  message.partition, rd_kafka_message_errstr(&message));
    if (passes_by_itself(message.err)) return client_.complain(text);
    throw RunError(text);
  }
  ensure(found != started_.end(), "a consumer reads only the partitions that it was given");
  const core::PartitionId index = found->second;
  const bool is_end = message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
  progress_->next[index].store(is_end ? message.offset : message.offset + 1, std::memory_order_relaxed);
  if (is_end) return;

  rd_kafka_headers_t* headers = nullptr;
  const auto error = rd_kafka_message_headers(&message, &headers);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR && error != RD_KAFKA_RESP_ERR__NOENT) {
    throw RunError(fmt::format("cannot read the headers of {}-{} at offset {}: {}", rd_kafka_topic_name(message.rkt),
                               message.partition, message.offset, rd_kafka_err2str(error)));
  }
  records.push_back({index, message.offset, index, view(message.key, message.key_len),
                     view(message.payload, message.len),
                     std::max<std::int64_t>(rd_kafka_message_timestamp(&message, nullptr), 0), headers});
}

std::optional<std::vector<core::Position>> TopicReader::end_offsets(Duration timeout) {
  const auto offsets = list_offsets(client_, progress_->partitions, Bound::end, timeout);
  if (!offsets) return std::nullopt;
  std::vector<core::Position> ends;
  for (const Offset end : *offsets) ends.push_back({static_cast<core::PartitionId>(ends.size()), end});
  return ends;
}

}  // namespace mirrorlab::live
