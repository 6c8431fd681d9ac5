#pragma once

#include <cstdint>
#include <list>
#include <map>

#include "base/units.hpp"

namespace mirrorlab::spark {

using BlockId = std::int64_t;

// An executor's stored blocks. When memory is full, those used longest ago go to disk or are dropped.
class BlockStore {
 public:
  struct Block {
    BlockId id = 0;
    Bytes size = 0;
    Instant stored;
    // A cached partition has its RDD's number and lives in memory alone. A receiver's block can go to disk.
    std::int64_t rdd = received;
  };
  static constexpr std::int64_t received = -1;
  enum class Place { nowhere, memory, disk };

  explicit BlockStore(Bytes capacity) : capacity_(capacity) {}

  // Returns the bytes that this sent to disk.
  Bytes put(const Block& block);
  void touch(BlockId id);
  void remove(BlockId id);
  void remove_older_than(Instant instant);

  [[nodiscard]] Place find(BlockId id) const;
  [[nodiscard]] Bytes used() const { return used_; }

 private:
  using Blocks = std::list<Block>;
  struct Entry {
    Blocks::iterator block;
    Place place;
  };
  [[nodiscard]] bool can_make_room(const Block& block) const;

  Bytes capacity_;
  Bytes used_ = 0;
  Blocks in_memory_;  // The one used longest ago comes first.
  Blocks on_disk_;
  std::map<BlockId, Entry> entries_;
};

}  // namespace mirrorlab::spark
