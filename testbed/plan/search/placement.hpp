#pragma once

#include "testbed/plan/search/goal.hpp"
#include "testbed/plan/search/trials.hpp"

// A plan decides which workers hold tasks, so it must not pass because a fault strikes one that it left idle.
namespace mirrorlab::plan {

// Overrides that aim a fault at a worker with a task, or keep the loads on for longer.
using Moves = std::vector<std::string>;

ScenarioSource with_moves(ScenarioSource source, const Moves& moves);

struct Failure {
  Moves moves;
  std::vector<Verdict> shortfalls;  // Empty if there is no failure.
  bool lengthened = false;
  std::vector<Verdict> passed;  // Of the runs before it.
};

// The first run that falls short: as written, then with each mirror's worker faults on worker 1, then on the busiest
// other worker. Each is followed by a longer one, if it ended too soon to prove the goal.
Failure failure_of(const Goal& goal, const ScenarioSource& source, Trials& trials);

}  // namespace mirrorlab::plan
