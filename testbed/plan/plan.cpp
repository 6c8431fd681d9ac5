#include "testbed/plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "experiment/quantity.hpp"
#include "testbed/plan/cautions.hpp"
#include "testbed/plan/files/patch.hpp"
#include "testbed/plan/obstacle.hpp"
#include "testbed/plan/outlook.hpp"
#include "testbed/plan/search/search.hpp"
#include "testbed/sweep/design.hpp"

namespace mirrorlab::plan {
namespace {

void list_changes(Plan& plan, const Space& space, const Choice& choice) {
  for (int index = 0; index < space.size(); ++index) {
    const Knob& knob = space.knob(index);
    const Change change{knob.path, knob.notches[knob.as_is].text, knob.notches[choice[index]].text};
    plan.varied.push_back(knob.path);
    if (choice[index] != knob.as_is) {
      plan.changes.push_back(change);
    } else if (knob.price <= Price::tasks || (knob.named && knob.is_priced())) {
      plan.kept.push_back(change);
    }
  }
}

// The patch is believed only once the patched files have given the very result that was planned.
Patch proven_patch(const ScenarioSource& source, const Plan& plan, Trials& trials) {
  if (plan.changes.empty()) return {};
  for (const bool scenario_only : {false, true}) {
    auto [patch, patched] = patch_for(source, plan.changes, scenario_only);
    try {
      const auto& result =
          trials.result_of(with_seed(with_headroom(patched, plan.question.headroom), plan.seeds.front()));
      if (result.metrics == plan.results.front().metrics) return std::move(patch);
    } catch (const InputError&) {
      continue;
    }
  }
  Patch patch{.elsewhere = patch_for(source, plan.changes, true).patch.elsewhere};
  for (const Change& change : plan.changes) patch.sets.push_back(change.path + "=" + change.to);
  return patch;
}

void add_warnings(Plan& plan, const std::vector<std::string>& warnings) {
  for (const auto& warning : warnings) {
    if (std::ranges::count(plan.warnings, warning) == 0) plan.warnings.push_back(warning);
  }
}

}  // namespace

ScenarioSource with_headroom(ScenarioSource source, double headroom) {
  if (headroom == 0) return source;
  const auto root = tree_of(source);
  const auto* factor = root.find("load_factor");
  const double stated = factor != nullptr ? parse_number(factor->text, factor->where) : 1;
  return with_setting(std::move(source), fmt::format("load_factor={:.9f}", stated * (1 + headroom)));
}

Plan find_plan(ScenarioSource source, const Question& question, const Progress& progress) {
  if (read_scenario(source).pipelines.empty()) {
    throw InputError({source.name}, "the scenario has no pipeline to plan for", "add one under `pipelines`");
  }
  source.folder.reset();
  ScenarioSource loaded = with_headroom(source, question.headroom);
  const Scenario scenario = read_scenario(loaded);
  Plan plan{.question = question, .scenario = source.name, .seeds = sweep::seeds_from(scenario.seed, question.seeds)};
  Space space(loaded, knobs_for(scenario, tree_of(loaded), question.vary, plan.warnings), plan.warnings);

  Trials trials(progress);
  trials.begin_stage("searching", 0.6, 6);
  plan.before = trials.result_of(with_seed(loaded, scenario.seed));
  const bool may_lose =
      std::ranges::any_of(space.knobs(), [](const Knob& knob) { return knob.path.ends_with("acks"); });
  plan.goal = goal_of(scenario, plan.before, may_lose);
  const Found found = search(space, trials, plan.goal, plan.seeds, question.most_listed);
  plan.feasible = found.feasible;
  plan.exhaustive = found.exhaustive;
  list_changes(plan, space, found.choice);

  ScenarioSource chosen = space.source(found.choice);
  const Scenario planned = read_scenario(chosen);
  plan.estimate = estimate(planned);
  for (const auto seed : found.feasible ? plan.seeds : std::vector{found.seed})
    plan.results.push_back(trials.result_of(with_moves(with_seed(chosen, seed), found.moves)));
  add_warnings(plan, plan.results.front().warnings);
  chosen = with_seed(std::move(chosen), found.seed);
  if (!doubts(plan.goal, loaded, plan.before).empty() || !doubts(plan.goal, chosen, plan.results.front()).empty()) {
    plan.cautions.emplace_back(
        "A run reported keeps_up, but the estimate and its own throughput both deny that, so it counts as falling "
        "behind. A longer duration would show it.");
  }

  plan.shortfalls = found.shortfalls;
  if (!found.moves.empty()) {
    plan.cautions.push_back(fmt::format("What came closest misses the goal only {}.",
                                        circumstances_of({.moves = found.moves, .lengthened = found.lengthened})));
  }
  for (const auto seed : found.feasible ? plan.seeds : std::vector<std::uint64_t>{}) {
    std::ranges::move(failure_of(plan.goal, with_seed(space.source(found.choice), seed), trials).passed,
                      std::back_inserter(plan.proofs));
  }

  trials.begin_stage("checking the files and the rule of thumb", 0.75, 2);
  if (plan.feasible) plan.patch = proven_patch(source, plan, trials);
  plan.scalings = scalings_of(chosen, scenario, plan.goal, trials);
  if (plan.feasible) {
    trials.begin_stage("raising the load", 1, 3);
    plan.limit = load_limit_of(chosen, plan.goal, trials);
    if (auto& limit = plan.limit) {
      for (double* multiple : {&limit->works_at, limit->fails_at ? &*limit->fails_at : nullptr,
                               limit->estimated ? &*limit->estimated : nullptr}) {
        if (multiple != nullptr) *multiple *= 1 + question.headroom;
      }
    } else {
      plan.cautions.emplace_back("No load limit is given, because the plan is already falling behind at this load.");
    }
    add_cautions(plan, planned, scenario, failure_of(plan.goal, with_seed(loaded, scenario.seed), trials));
  } else {
    plan.obstacle = obstacle_of(plan, space, found);
  }
  plan.simulations = trials.count();
  return plan;
}

}  // namespace mirrorlab::plan
