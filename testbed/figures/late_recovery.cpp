#include "testbed/figures/late_recovery.hpp"

#include <fmt/core.h>

#include "base/format.hpp"
#include "experiment/oversleeping.hpp"

namespace mirrorlab::figures {
namespace {

// In seconds. Within either, it is the ordinary drain of a pipeline that was all but back.
constexpr double short_overrun = 1;
constexpr double short_recovery = 5;

}  // namespace

void warn_of_late_recovery(Result& result, const Scenario& scenario, std::optional<audit::FaultWindow> faults) {
  if (!faults) return;
  for (const Pipeline& pipeline : scenario.pipelines) {
    const Value* metric = find_field(result.metrics, pipeline.name + ".recovery_time");
    const double took = metric != nullptr ? number_in(*metric).value_or(0) : 0;
    if (took <= short_recovery) continue;
    const double overrun = to_seconds(faults->last_end) + took - to_seconds(scenario.duration);
    if (overrun <= short_overrun) continue;
    result.warnings.push_back(
        fmt::format("{} recovered only {} after the loads had ended. Under load it may take longer than its "
                    "recovery_time of {}, or never recover; lengthen `duration` to see which",
                    pipeline.name, format_seconds(overrun), format_seconds(took)));
  }
}

void warn_of_oversleeping(Result& result, const Scenario& scenario) {
  const RunEvent* woke = last_oversleeping(result, scenario.duration);
  if (woke == nullptr) return;
  result.warnings.push_back(
      fmt::format("the producer of {} slept past a request's timeout after the loads had ended. Records that go on "
                  "coming may wake it in time; to see, --set {}",
                  woke->where, duration_until(*woke)));
}

}  // namespace mirrorlab::figures
