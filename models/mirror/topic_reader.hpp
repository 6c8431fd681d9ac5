#pragma once

#include <optional>
#include <vector>

#include "models/clients/consumer.hpp"
#include "models/kafka/partition.hpp"
#include "models/pipeline/ports.hpp"
#include "models/pipeline/worker.hpp"

namespace mirrorlab::mirror {

// A place in a source partition. Empty, or below the log's start, it reads from the first record that is left.
struct Cursor {
  const kafka::Partition* partition = nullptr;
  std::optional<Offset> next;

  [[nodiscard]] Count remaining() const;
  void for_each_remaining(int source, const pipeline::VisitPiece& visit) const;
};

// A mirror task's consumer.
class TopicReader final : public pipeline::Reader {
 public:
  TopicReader(pipeline::Worker& worker, const kafka::Cluster& source, const settings::ConsumerConfig& config,
              core::TaskId task, const std::vector<Cursor>& start, sim::Callback on_records);

  void poll(std::vector<kafka::Piece>& pieces) override { consumer_.poll(pieces); }
  void read_end_offsets(std::function<void(std::vector<core::Position>)> on_read) override;
  [[nodiscard]] Count unread() const override;
  void for_each_unread(const pipeline::VisitPiece& visit) const override;
  [[nodiscard]] Bytes footprint() const override { return consumer_.footprint(); }
  [[nodiscard]] Cause holdup() const override;

 private:
  [[nodiscard]] Cursor unfetched(int index) const { return {partitions_[index], consumer_.next_fetch(index)}; }

  const settings::ConsumerConfig& config_;
  std::vector<const kafka::Partition*> partitions_;
  clients::Consumer consumer_;
  clients::Placement end_offsets_place_;
  std::optional<clients::EndOffsetReader> end_offsets_;
};

}  // namespace mirrorlab::mirror
