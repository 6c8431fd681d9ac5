#pragma once

#include <atomic>
#include <map>
#include <vector>

#include "replicator/live/mirror/admin.hpp"
#include "replicator/live/source.hpp"

namespace mirrorlab::live {

// How far a task has read each of its partitions, for another thread to tell the lag from.
struct Progress {
  explicit Progress(std::vector<TopicPartition> all) : partitions(std::move(all)), next(partitions.size()) {}

  const std::vector<TopicPartition> partitions;
  std::vector<std::atomic<Offset>> next;
};

// Reads given partitions, in no group, and commits nothing to their cluster. A record's source and destination are
// both the index of its partition.
class TopicReader final : public Source {
 public:
  TopicReader(const Properties& properties, Count poll_size, std::shared_ptr<Progress> progress,
              const std::vector<core::Position>& committed, const Listener& listener, Wake wake);
  TopicReader(const TopicReader&) = delete;
  TopicReader& operator=(const TopicReader&) = delete;
  ~TopicReader() override;

  void poll(std::vector<Record>& records) override;
  std::optional<std::vector<core::Position>> end_offsets(Duration timeout) override;

 private:
  using Key = std::pair<const rd_kafka_topic_t*, int>;

  void start(const Properties& properties, const std::vector<core::Position>& committed);
  void stop();
  void read(const rd_kafka_message_t& message, std::vector<Record>& records);
  void release();

  std::shared_ptr<Progress> progress_;
  Client client_;
  std::map<std::string, TopicHandle> topics_;
  std::map<Key, core::PartitionId> started_;
  std::vector<rd_kafka_message_t*> messages_;
  std::size_t held_ = 0;
};

}  // namespace mirrorlab::live
