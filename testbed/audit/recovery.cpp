#include "testbed/audit/recovery.hpp"

#include <algorithm>

namespace mirrorlab::audit {
namespace {

constexpr Duration margin = 1s;
constexpr Duration calm_needed = 10s;

Duration peak_until(const std::vector<RpoSample>& samples, Instant end) {
  Duration peak{};
  for (const auto& sample : samples) {
    if (sample.at <= end) peak = std::max(peak, sample.rpo);
  }
  return peak;
}

}  // namespace

std::optional<Duration> recovery_time(const std::vector<RpoSample>& samples, FaultWindow faults, bool nothing_waits) {
  if (samples.empty() || samples.back().at < faults.last_end) return std::nullopt;
  const auto usual = peak_until(samples, faults.first_start);
  bool calm = true;
  Instant calm_since = faults.last_end;
  for (const auto& sample : samples) {
    if (sample.at < faults.last_end) continue;
    if (sample.rpo <= usual + margin) {
      if (!calm) calm_since = sample.at;
      calm = true;
      continue;
    }
    // A stall shows only once it is older than the margin, but the calm ended when it began.
    const auto stalled_at = sample.at - (sample.rpo - usual);
    if (calm && stalled_at - calm_since >= calm_needed) return calm_since - faults.last_end;
    calm = false;
  }
  if (calm && (nothing_waits || samples.back().at - calm_since >= calm_needed)) return calm_since - faults.last_end;
  return std::nullopt;
}

}  // namespace mirrorlab::audit
