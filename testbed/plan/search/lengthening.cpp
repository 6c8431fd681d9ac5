#include "testbed/plan/search/lengthening.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "testbed/plan/estimate.hpp"

namespace mirrorlab::plan {
namespace {

constexpr double ordinary_drain = 1;        // Seconds.
constexpr double surely_keeping_up = 1.15;  // By the estimate, whose errors are mostly smaller.
constexpr double times_as_long = 3;         // So that the last quarter lies well past the burst that follows a fault.

}  // namespace

std::optional<double> end_of_faults(const Scenario& scenario, const Result& result) {
  if (scenario.faults.empty()) return std::nullopt;
  double end = 0;
  for (const Fault& fault : scenario.faults)
    end = std::max(end, to_seconds(fault.at + (fault.times - 1) * fault.every + fault.lasts.value_or(Duration{})));
  // Only the run tells how long a rolling restart took.
  for (const RunEvent& event : result.events) {
    if (event.kind == "fault_ended") end = std::max(end, event.at);
  }
  return end;
}

std::optional<LongerRun> longer_run_for(const Goal& goal, ScenarioSource source, const Result& result) {
  const Scenario scenario = read_scenario(source);
  const auto end = end_of_faults(scenario, result);
  if (!end) return std::nullopt;
  const double duration = to_seconds(scenario.duration);
  double needed = duration;
  Goal unproven;
  for (std::size_t index = 0; index < scenario.pipelines.size(); ++index) {
    const Pipeline& pipeline = scenario.pipelines[index];
    const Value* recovery = metric_of(result, pipeline.name, "recovery_time");
    const auto took = recovery != nullptr ? number_in(*recovery) : std::nullopt;
    if (took && *end + *took <= duration + ordinary_drain) continue;
    const Expectation* recovers = expectation_on(goal, pipeline, "recovery_time");
    if (const auto most = most_allowed(recovers)) {
      needed = std::max(needed, *end + *most + ordinary_drain);
      unproven.push_back(*recovers);
    }
    const Expectation* keeps_up = expectation_on(goal, pipeline, "keeps_up");
    if (keeps_up != nullptr && keeps_up->equals == Value{true} && load_limits(scenario)[index] < surely_keeping_up) {
      needed = std::max(needed, times_as_long * duration);
      unproven.push_back(*keeps_up);
    }
  }
  if (needed <= duration) return std::nullopt;
  return LongerRun{fmt::format("duration={:.0f}s", std::ceil(needed)), std::move(unproven)};
}

}  // namespace mirrorlab::plan
