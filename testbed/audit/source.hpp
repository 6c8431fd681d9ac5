#pragma once

#include "testbed/audit/appends.hpp"
#include "testbed/audit/audit.hpp"
#include "testbed/audit/ranks.hpp"

namespace mirrorlab::audit {

// All that a partition has ever committed, shared by the lanes that copy it. A truncation takes nothing away: a reader
// may already have seen those records.
class Source {
 public:
  explicit Source(Schedule schedule) : schedule_(schedule) {}

  // Returns how many of the records are new.
  Count admit(const Stored& records);
  void coarsen(Instant now, Rank waiting_from) { appends_.coarsen(now, waiting_from); }

  [[nodiscard]] const Ranks& ranks() const { return ranks_; }
  [[nodiscard]] const Appends& appends() const { return appends_; }
  // The records whose latency counts.
  [[nodiscard]] const IntervalSet& after_warmup() const { return after_warmup_; }
  // Appended between warm-up and the end of the load.
  [[nodiscard]] Bytes offered() const { return offered_; }

 private:
  Schedule schedule_;
  Ranks ranks_;
  Appends appends_;
  IntervalSet after_warmup_;
  Bytes offered_ = 0;
};

}  // namespace mirrorlab::audit
