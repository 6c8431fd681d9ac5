#pragma once

#include "testbed/plan/search/goal.hpp"

// Any pipeline recovers once the loads have ended, so a run that ends before it has recovered proves too little.
namespace mirrorlab::plan {

struct LongerRun {
  std::string setting;  // Of `duration`.
  Goal goal;            // The part that it has to prove.
};

// Empty if `result` is proof enough.
std::optional<LongerRun> longer_run_for(const Goal& goal, ScenarioSource source, const Result& result);

// From where `recovery_time` counts, in seconds. Empty if there is no fault.
std::optional<double> end_of_faults(const Scenario& scenario, const Result& result);

}  // namespace mirrorlab::plan
