#pragma once

#include <functional>
#include <vector>

#include "replicator/core/port.hpp"

namespace mirrorlab::live {

// Whether whoever is waiting should give up.
using Cancelled = std::function<bool()>;

// One task's committed positions. Only that task's thread calls it, and an exception fails the task.
class PositionStore {
 public:
  virtual ~PositionStore() = default;

  // The partitions that have a commit. It may block, and what it returns once `cancelled` is not used.
  virtual std::vector<core::Position> load(const Cancelled& cancelled) = 0;

  // Does not block. Calls `stored` from any thread, at once or later, and never if the write fails.
  virtual void store(const std::vector<core::Position>& positions, std::function<void()> stored) = 0;
};

}  // namespace mirrorlab::live
