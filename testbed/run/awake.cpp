#include "testbed/run/awake.hpp"

#include <fmt/core.h>

#include <cmath>

#include "experiment/oversleeping.hpp"
#include "experiment/scenario.hpp"

namespace mirrorlab {

Result run_awake(Runner& runner, ScenarioSource& source, const Runner::Progress& progress) {
  Result result = runner.run(source, progress);
  if (last_oversleeping(result, Duration{}) == nullptr) return result;  // Saves reading the scenario.
  ScenarioSource longer = source;
  const RunEvent* woke = last_oversleeping(result, read_scenario(longer).duration);
  if (woke == nullptr) return result;

  longer.overrides.push_back(fmt::format("duration={:.0f}s", std::ceil(woke->at)));
  try {
    Result awake = runner.run(longer, progress);
    awake.warnings.insert(awake.warnings.begin(),
                          fmt::format("{} was judged with {}, since its producer sleeps past a timeout if the loads "
                                      "end sooner",
                                      woke->where, longer.overrides.back()));
    source = std::move(longer);
    return awake;
  } catch (const InputError&) {
    return result;  // No run may be that long. This one has a warning of its own.
  }
}

}  // namespace mirrorlab
