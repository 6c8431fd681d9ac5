#include "testbed/plan/search/placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "testbed/budget/spelling.hpp"
#include "testbed/plan/estimate/layout.hpp"

namespace mirrorlab::plan {
namespace {

// Faults on one worker stay together, and faults on different workers stay apart.
Moves moves_onto(const Scenario& scenario, int pipeline, const std::vector<int>& workers) {
  Moves moves;
  std::vector<int> struck;
  for (const Fault& fault : scenario.faults) {
    if (fault.pipeline != pipeline || !fault.member) continue;
    const int member = *fault.member;
    if (std::ranges::count(struck, member) == 0) struck.push_back(member);
    const int worker = workers[std::ranges::find(struck, member) - struck.begin()];
    if (worker == member) continue;
    const auto where = fmt::format("where={}/{}", scenario.pipelines[pipeline].name, worker + 1);
    moves.push_back("faults." + budget::path_to(fault.name, where));
  }
  return moves;
}

std::vector<Moves> placements_of(ScenarioSource source) {
  const Scenario scenario = read_scenario(source);
  const Layout layout = lay_out(scenario);
  std::vector<Moves> placements;
  for (int index = 0; index < std::ssize(scenario.pipelines); ++index) {
    const Pipeline& pipeline = scenario.pipelines[index];
    if (!std::holds_alternative<MirrorSpec>(pipeline.spec)) continue;
    std::vector<double> loads(pipeline.workers);
    for (const Lane& lane : layout.lanes) {
      if (lane.task && layout.tasks[*lane.task].pipeline == index)
        loads[layout.tasks[*lane.task].worker] += lane.traffic.rate * lane.traffic.size + lane.traffic.backlog;
    }
    std::vector<int> workers(loads.size());
    std::iota(workers.begin(), workers.end(), 0);
    std::stable_sort(workers.begin() + 1, workers.end(), [&](int one, int other) { return loads[one] > loads[other]; });
    placements.push_back(moves_onto(scenario, index, workers));
    if (workers.size() < 2 || loads[workers[1]] == 0) continue;
    std::swap(workers[0], workers[1]);
    placements.push_back(moves_onto(scenario, index, workers));
  }
  std::erase(placements, Moves{});
  return placements;
}

}  // namespace

ScenarioSource with_moves(ScenarioSource source, const Moves& moves) {
  source.overrides.insert(source.overrides.end(), moves.begin(), moves.end());
  return source;
}

Failure failure_of(const Goal& goal, const ScenarioSource& source, Trials& trials) {
  if (auto missed = shortfalls(goal, source, trials.result_of(source)); !missed.empty()) return {{}, std::move(missed)};
  for (const Moves& moves : placements_of(source)) {
    const ScenarioSource moved = with_moves(source, moves);
    if (auto missed = shortfalls(goal, moved, trials.result_of(moved)); !missed.empty())
      return {moves, std::move(missed)};
  }
  return {};
}

}  // namespace mirrorlab::plan
