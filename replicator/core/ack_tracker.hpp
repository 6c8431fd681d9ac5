#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "replicator/core/outstanding.hpp"
#include "replicator/core/port.hpp"

namespace mirrorlab::core {

// How far each partition of a task has come: sent, acknowledged, collected for a commit, and stored.
class AckTracker {
 public:
  explicit AckTracker(const std::vector<PartitionId>& partitions);

  // A span counts from the moment it is offered, since answers can overtake the news that it was taken.
  void offered(const Span& span);
  // The producer has taken the offered records up to `last`.
  void taken(PartitionId partition, Offset last);
  // It has not taken these, the rest of the offer.
  void withdrawn(const Span& rest);
  void acknowledged(const Span& span);
  [[nodiscard]] Count outstanding() const { return outstanding_; }

  // Makes each partition's acknowledged prefix ready to commit.
  void collect_acknowledged();
  // Makes all that the producer has taken ready to commit, once none of it is awaited.
  void collect_taken();
  [[nodiscard]] bool awaiting() const { return awaited_partitions_ > 0; }
  [[nodiscard]] Count awaited_records() const;

  // What has been collected and differs from what is stored.
  [[nodiscard]] std::vector<Position> unstored() const;
  void stored(const std::vector<Position>& positions);

  // The offsets between the acknowledged prefixes and these ends, in partitions that have been read from.
  [[nodiscard]] Count lag(const std::vector<Position>& ends) const;

 private:
  struct Progress {
    PartitionId partition = 0;
    Outstanding outstanding;
    std::optional<Offset> taken;
    std::optional<Offset> acknowledged;  // Set only while it waits to be collected.
    std::optional<Offset> collected;
    std::optional<Offset> stored;
    bool awaited = false;
  };

  [[nodiscard]] std::size_t index_of(PartitionId partition) const;
  void note_removal(std::size_t index, Offset old_frontier, Count count);
  static bool reached_collected(const Progress& progress);

  std::vector<Progress> progress_;
  std::unordered_map<PartitionId, std::size_t> indexes_;
  std::vector<std::size_t> advanced_;
  Count outstanding_ = 0;
  int awaited_partitions_ = 0;
};

}  // namespace mirrorlab::core
