#pragma once

#include <functional>
#include <map>
#include <vector>

#include "base/interval_set.hpp"
#include "testbed/audit/audit.hpp"
#include "testbed/lab/payload.hpp"

namespace mirrorlab::lab {

// One record in one log, and when it was first seen there.
struct Sighting {
  Instant at;
  Offset offset = 0;
  Label label;
  Bytes size = 0;
};

// All that the lab saw in each log. The audit hears it afterwards, since only then is it known what the targets kept.
class Ledger {
 public:
  explicit Ledger(int keys) : logs_(keys), held_(keys) {}

  // An offset that is not past the last replaces what was there and after it, unless it is the same record again.
  void add(PartitionKey key, const Sighting& sighting);
  [[nodiscard]] const std::vector<Sighting>& log(PartitionKey key) const { return logs_[key]; }
  [[nodiscard]] bool holds(PartitionKey key, Label label) const;

  // Takes a final reading of a log for the truth from `start` on; what lay before that has merely expired. Its records
  // keep the times at which they were first seen. Returns how many of those seen are gone.
  Count settle(PartitionKey key, Offset start, std::vector<Sighting> final_reading);

  // Tells the audit everything in the order of time, and calls `sample` every 100 ms and at `end`.
  void replay(const std::vector<audit::PipelinePlan>& plans, Recorder& audit, Instant end,
              const std::function<void(Instant)>& sample);

 private:
  void hold(PartitionKey key, Label label);
  void put_causes_first(const audit::LanePlan& lane);

  std::vector<std::vector<Sighting>> logs_;
  std::vector<std::map<PartitionKey, IntervalSet>> held_;  // Sequence numbers, by stream.
};

}  // namespace mirrorlab::lab
