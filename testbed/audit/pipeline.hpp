#pragma once

#include <optional>
#include <vector>

#include "testbed/audit/audit.hpp"
#include "testbed/audit/lane.hpp"
#include "testbed/audit/recovery.hpp"

namespace mirrorlab::audit {

// A pipeline's lanes, and their sums by task, by topic and in all. Lanes point into it, so it stays where it is.
class Pipeline {
 public:
  // `sources` has each lane's.
  Pipeline(const PipelinePlan& plan, Schedule schedule, const std::vector<const Source*>& sources);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  [[nodiscard]] std::vector<Lane>& lanes() { return lanes_; }
  // Call whenever a lane's lag may have risen.
  void note_lag() { lag_max_ = std::max(lag_max_, reading_.lag); }

  Reading sample(Instant now);
  [[nodiscard]] Findings conclude(Instant now, const std::vector<Outstanding>& outstanding,
                                  std::optional<FaultWindow> faults) const;

 private:
  [[nodiscard]] Duration rpo(Instant now) const;
  [[nodiscard]] std::vector<IntervalSet> ranks_by_lane(const std::vector<Outstanding>& outstanding) const;
  [[nodiscard]] std::vector<Tally> begin_tallies(const std::vector<Group>& groups, int LanePlan::*group_of) const;

  Window window_;
  std::vector<Group> tasks_;
  std::vector<Group> topics_;
  std::vector<Lane> lanes_;
  Reading reading_;
  Count lag_max_ = 0;
  std::vector<RpoSample> samples_;
};

}  // namespace mirrorlab::audit
