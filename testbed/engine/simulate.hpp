#pragma once

#include <functional>

#include "experiment/result.hpp"
#include "experiment/scenario.hpp"

namespace mirrorlab::engine {

// Told the simulated time, about once a simulated second.
using Progress = std::function<void(Instant)>;

// Runs a scenario and judges its expectations. SimGrid allows one platform a process, so call it once in each.
Result simulate(const Scenario& scenario, const Progress& progress = {});

}  // namespace mirrorlab::engine
