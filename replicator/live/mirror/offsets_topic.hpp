#pragma once

#include <map>
#include <mutex>
#include <thread>

#include "replicator/live/mirror/admin.hpp"

namespace mirrorlab::live {

// Byte for byte as MirrorMaker 2 writes them, since it looks a key up by its bytes.
std::string offset_key(const std::string& source_alias, const TopicPartition& partition);
std::string offset_value(Offset next);
// Empty if the value is not such a record.
std::optional<Offset> next_offset_in(std::string_view value);

struct OffsetsConfig {
  std::string topic;
  std::string source_alias;
  Properties producer;
  Properties consumer;
};

// MirrorMaker 2's topic of committed offsets, which must exist. One flow's tasks share it.
class OffsetsTopic {
 public:
  OffsetsTopic(OffsetsConfig config, int partitions, Listener listener);
  ~OffsetsTopic();

  // Must not outlive this.
  std::shared_ptr<PositionStore> store_for(const std::vector<TopicPartition>& partitions);

 private:
  class Store;
  struct Write;
  using Table = std::map<std::string, std::string, std::less<>>;

  std::shared_ptr<const Table> table(const Cancelled& cancelled);
  [[nodiscard]] std::shared_ptr<const Table> read_all(const Cancelled& cancelled) const;
  void write(const Table& records, std::function<void()> stored);
  void read_reports(Duration wait);

  OffsetsConfig config_;
  int partitions_;
  Listener listener_;
  std::timed_mutex reading_;
  std::shared_ptr<const Table> table_;
  Instant table_as_of_ = Instant::min();
  Client producer_;
  TopicHandle topic_;
  std::jthread reporter_;
};

}  // namespace mirrorlab::live
