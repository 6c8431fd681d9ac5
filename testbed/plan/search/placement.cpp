#include "testbed/plan/search/placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "testbed/budget/spelling.hpp"
#include "testbed/plan/estimate/layout.hpp"
#include "testbed/plan/search/lengthening.hpp"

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

// The model gives a group's only task to its leader, whose loss is the lucky case. A real one may be on any worker,
// which takes a second task to show.
bool has_a_lone_task(const Scenario& scenario, const Layout& layout, int pipeline) {
  const auto is_struck = [&](const Fault& fault) { return fault.pipeline == pipeline && fault.member; };
  return std::get<MirrorSpec>(scenario.pipelines[pipeline].spec).config.producer.client.is_java() &&
         std::ranges::count(layout.tasks, pipeline, &Task::pipeline) == 1 &&
         std::ranges::any_of(scenario.faults, is_struck);
}

std::vector<Moves> placements_of(const Goal& goal, ScenarioSource source) {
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
    if (workers.size() < 2) continue;
    std::swap(workers[0], workers[1]);
    Moves moves = moves_onto(scenario, index, workers);
    if (loads[workers[0]] > 0) {
      placements.push_back(std::move(moves));
    } else if (has_a_lone_task(scenario, layout, index) && expectation_on(goal, pipeline, "tasks_used") == nullptr) {
      moves.push_back(budget::path_to(pipeline.name, "tasks=2"));
      placements.push_back(std::move(moves));
    }
  }
  std::erase(placements, Moves{});
  return placements;
}

const Result& longer_result(const ScenarioSource& source, const LongerRun& longer, Trials& trials) {
  try {
    return trials.result_of(source);
  } catch (const InputError& error) {
    throw InputError({source.name},
                     fmt::format("proving {} takes a run with {}, but {}", longer.goal.front().metric, longer.setting,
                                 error.diagnostic().cause),
                     "expect a shorter recovery, or end the faults sooner");
  }
}

}  // namespace

ScenarioSource with_moves(ScenarioSource source, const Moves& moves) {
  source.overrides.insert(source.overrides.end(), moves.begin(), moves.end());
  return source;
}

Failure failure_of(const Goal& goal, const ScenarioSource& source, Trials& trials) {
  std::vector<Verdict> passed;
  auto placements = placements_of(goal, source);
  placements.insert(placements.begin(), Moves{});
  for (Moves& moves : placements) {
    const ScenarioSource moved = with_moves(source, moves);
    const Result& result = trials.result_of(moved);
    if (auto missed = shortfalls(goal, moved, result); !missed.empty()) return {moves, std::move(missed)};
    std::ranges::move(judge(goal, result), std::back_inserter(passed));

    const auto longer = longer_run_for(goal, moved, result);
    if (!longer) continue;
    moves.push_back(longer->setting);
    const Result& later = longer_result(with_moves(source, moves), *longer, trials);
    if (auto missed = unmet(longer->goal, later); !missed.empty()) return {moves, std::move(missed), true};
    std::ranges::move(judge(longer->goal, later), std::back_inserter(passed));
  }
  return {.passed = std::move(passed)};
}

}  // namespace mirrorlab::plan
