#pragma once

#include <optional>
#include <vector>

#include "testbed/audit/audit.hpp"

namespace mirrorlab::audit {

struct RpoSample {
  Instant at;
  Duration rpo{};
};

// From the last fault's end until RPO stays for 10 s within 1 s of its peak before the first fault, or stays there
// until the run ends with nothing waiting. The last sample is the end of the run.
std::optional<Duration> recovery_time(const std::vector<RpoSample>& samples, FaultWindow faults, bool nothing_waits);

}  // namespace mirrorlab::audit
