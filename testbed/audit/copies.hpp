#pragma once

#include <boost/container/small_vector.hpp>

#include "testbed/audit/ranks.hpp"

namespace mirrorlab::audit {

// What a target's log holds of one source, by offset, so that a truncation can be undone exactly.
class Copies {
 public:
  void add(Offset offset, Interval ranks);
  void truncate(Offset from);

  [[nodiscard]] const IntervalSet& held() const { return held_; }
  // The rank after the highest that is held.
  [[nodiscard]] Rank frontier() const { return held_.parts().empty() ? 0 : held_.parts().back().end; }
  [[nodiscard]] Rank first_missing() const;
  [[nodiscard]] Count duplicated() const { return copies_ - held_.size(); }
  [[nodiscard]] Count reordered() const { return reordered_; }

 private:
  struct Run {
    Offset offset = 0;
    Interval ranks;

    [[nodiscard]] Offset end() const { return offset + ranks.size(); }
  };

  boost::container::small_vector<Run, 1> runs_;  // A new one begins only where offsets or ranks jump.
  IntervalSet held_;
  Count copies_ = 0;
  Count reordered_ = 0;
};

}  // namespace mirrorlab::audit
