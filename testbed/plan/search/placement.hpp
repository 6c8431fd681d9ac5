#pragma once

#include "testbed/plan/search/goal.hpp"
#include "testbed/plan/search/trials.hpp"

// A plan decides which workers hold tasks, so it must not pass because a fault strikes one that it left idle.
namespace mirrorlab::plan {

// Overrides, each of which aims a fault at another worker.
using Moves = std::vector<std::string>;

ScenarioSource with_moves(ScenarioSource source, const Moves& moves);

struct Failure {
  Moves moves;
  std::vector<Verdict> shortfalls;  // Empty if there is no failure.
};

// The first run that falls short: as written, then with each mirror's worker faults on worker 1, then on the busiest
// other worker.
Failure failure_of(const Goal& goal, const ScenarioSource& source, Trials& trials);

}  // namespace mirrorlab::plan
