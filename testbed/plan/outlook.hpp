#pragma once

#include "testbed/plan/search/goal.hpp"
#include "testbed/plan/search/trials.hpp"

// What lies around a plan: other numbers of tasks, and more load. Each takes the planned scenario, with its seed.
namespace mirrorlab::plan {

std::vector<Scaling> scalings_of(const ScenarioSource& planned, const Scenario& as_it_stands, const Goal& goal,
                                 Trials& trials);

// As multiples of the load that `planned` has. Empty if it does not keep up even with that.
std::optional<LoadLimit> load_limit_of(const ScenarioSource& planned, const Goal& goal, Trials& trials);

// The resource for which a source turned its load away, if that is among the shortfalls.
std::optional<Bottleneck> intake_in(const std::vector<Verdict>& shortfalls, const Estimate& estimate, double load = 1);

// Why `result` misses the goal. The cause is empty if neither the run nor the estimate shows one.
Bottleneck bottleneck_of(const Result& result, const Goal& goal, const Estimate& estimate, const Scenario& scenario);

}  // namespace mirrorlab::plan
