#pragma once

#include <functional>
#include <vector>

#include "experiment/source.hpp"
#include "testbed/check/finding.hpp"
#include "testbed/check/request.hpp"

namespace mirrorlab::check {

// Called before each run, from one thread at a time, with the share of the work that is done. It may throw.
using BatteryProgress = std::function<void(double share)>;

// Puts the request's files in place of the scenario's own settings, runs its loads calmly and then through each fault
// of the standard battery, and reports what breaks. Throws InputError if the scenario is bad or has no place for any of
// the files, and RunError.
std::vector<Finding> run_battery(ScenarioSource scenario, const Request& request, const BatteryProgress& progress = {});

}  // namespace mirrorlab::check
