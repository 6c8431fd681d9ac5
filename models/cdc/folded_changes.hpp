#pragma once

#include <deque>
#include <functional>
#include <unordered_map>
#include <vector>

#include "models/kafka/records.hpp"

namespace mirrorlab::cdc {

// A long queue of changes to many partitions, in memory that grows with the logarithm of its length. It keeps each
// partition's total for a block of the queue, and interleaves them evenly again when they are taken.
class FoldedChanges {
 public:
  using Visit = std::function<void(const kafka::Records&)>;
  // A block holds at most one in this many of the rounds that were queued, and no record leaves its block.
  static constexpr Count fewest_blocks = 32;

  void append(const kafka::Records& records);
  // Takes the oldest round: at most one run of records for each partition.
  void take_round(const Visit& visit);
  // All that is left, block by block.
  void for_each(const Visit& visit) const;

  [[nodiscard]] Count count() const { return count_; }
  [[nodiscard]] std::size_t blocks() const { return blocks_.size(); }

 private:
  struct Block {
    std::vector<kafka::Records> totals;
    Count rounds = 1;
    Count rounds_taken = 0;

    [[nodiscard]] Count taken_of(std::size_t place, Count after_rounds) const;
  };
  struct Entry {
    std::size_t place;
    Count last_round;
  };

  bool join_last_block(const kafka::Records& records);

  std::deque<Block> blocks_;
  std::unordered_map<PartitionKey, Entry> last_block_;
  Count rounds_ = 0;
  Count count_ = 0;
};

}  // namespace mirrorlab::cdc
