#pragma once

#include <map>

#include "models/spark/context.hpp"

namespace mirrorlab::spark {

// Frees the blocks of old batches, in each of the three ways that Spark has.
class Cleaner {
 public:
  explicit Cleaner(Context& context);

  void on_completed(const Batch& batch);

 private:
  struct Kept {
    BlockRef block;
    bool cached = false;
  };
  void free(const BlockRef& block);
  void collect_forgotten();
  void expire();

  Context& context_;
  std::multimap<Instant, Kept> remembered_;  // By their batch's tick.
  std::vector<BlockRef> forgotten_;          // Cached, and waiting for the driver's collector to notice.
  sim::Timer periodic_gc_;
  sim::Timer ttl_;
};

}  // namespace mirrorlab::spark
