#pragma once

#include <vector>

#include "testbed/engine/testbed.hpp"
#include "testbed/figures/timeline.hpp"

namespace mirrorlab::engine {

// The series of a simulated run.
class Timeline {
 public:
  explicit Timeline(Testbed& bed);

  void add(const std::vector<audit::Reading>& readings, bool last) { rows_.add(bed_.now(), readings, last); }
  [[nodiscard]] const std::vector<Series>& series() const { return rows_.series(); }

 private:
  Testbed& bed_;
  figures::Timeline rows_;
};

}  // namespace mirrorlab::engine
