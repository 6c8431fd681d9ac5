#include "testbed/plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/kinds.hpp"
#include "experiment/quantity.hpp"
#include "experiment/spark_job.hpp"
#include "testbed/budget/spelling.hpp"
#include "testbed/explain/subject.hpp"
#include "testbed/plan/files/patch.hpp"
#include "testbed/plan/outlook.hpp"
#include "testbed/plan/search/search.hpp"
#include "testbed/sweep/design.hpp"

namespace mirrorlab::plan {
namespace {

// Below this share of a resource, it is not why a goal is missed.
constexpr double telling_share = 0.25;

constexpr Duration usual_least_interval = 500ms;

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

void add_cautions(Plan& plan, const Pipeline& planned, const Pipeline& before) {
  const auto caution = [&](const std::string& text) { plan.cautions.push_back(planned.name + " " + text); };
  if (risks_more(planned, before)) caution("can now reorder or lose records in ways that it could not before.");
  if (planned.workers == 1 && before.workers > 1)
    caution("is left with no spare worker. If it must outlive the loss of one, add a worker_crash to the faults.");
  const Value* keeps_up = metric_of(plan.results.front(), planned.name, "keeps_up");
  const bool falls_behind = keeps_up != nullptr && *keeps_up == Value{false};
  if (falls_behind) {
    caution(fmt::format("does not keep up, which the goal does not ask. To ask it, expect {}.keeps_up: true.",
                        planned.name));
  }
  if (const auto* spark = std::get_if<SparkSpec>(&planned.spec);
      spark != nullptr && spark->job->batch_interval < usual_least_interval) {
    caution(
        fmt::format("has batches of {}, under the 500 ms that is usually advised. There the cost of starting jobs and "
                    "tasks decides, so measure yours.",
                    format_duration(spark->job->batch_interval)));
  }
  const PipelineEstimate* estimate = plan.estimate.of(planned.name);
  if (estimate == nullptr) return;
  if (!falls_behind && estimate->load_limit < 0.85) {
    caution(
        fmt::format("carries only about {:.0f}% of the peak load, by the estimate, though its lag is not growing at "
                    "the end. To judge it at the peak, let that last, or expect an rpo_max.",
                    100 * estimate->load_limit));
  }
  const auto* producer = producer_of(planned);
  if (producer != nullptr && producer->client.is_java() && estimate->memory_when_full > planned.host.heap) {
    caution(
        fmt::format("would need a heap of {} with every buffer full, as after an outage, and has {}. To size it for "
                    "that, add the outage to the scenario.",
                    format_bytes(static_cast<double>(estimate->memory_when_full)),
                    format_bytes(static_cast<double>(planned.host.heap))));
  }
}

void add_fault_cautions(Plan& plan, const Scenario& planned, const Failure& before) {
  if (!before.moves.empty()) {
    plan.cautions.push_back(
        fmt::format("As it stands, the scenario misses the goal if another worker is struck: try --set {}.",
                    join(before.moves, " --set ")));
  }
  for (int index = 0; index < std::ssize(planned.pipelines); ++index) {
    const Pipeline& pipeline = planned.pipelines[index];
    const auto last = std::ranges::find_if(planned.faults, [&](const Fault& fault) {
      return fault.pipeline == index && fault.member == pipeline.workers - 1;
    });
    if (last == planned.faults.end() || pipeline.workers == 1) continue;
    if (std::ranges::count(plan.varied, budget::path_to(pipeline.name, "workers")) == 0) continue;
    plan.cautions.push_back(
        fmt::format("{0} was not tried with fewer than {1} workers, because the fault {2} names worker {1}.",
                    pipeline.name, pipeline.workers, last->name));
  }
}

// The longest that a pipeline's records cross. Null if they stay within a site.
const Link* longest_link_of(const Scenario& scenario, const Pipeline& pipeline) {
  std::vector<int> clusters;
  if (const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec)) clusters = {mirror->from, mirror->to};
  if (const auto* cdc = std::get_if<CdcSpec>(&pipeline.spec)) clusters.push_back(cdc->to);
  if (const auto* spark = std::get_if<SparkSpec>(&pipeline.spec)) clusters.push_back(spark->from);
  const Link* longest = nullptr;
  for (const int cluster : clusters) {
    const Link* link = explain::path_to(scenario, pipeline, cluster).link;
    if (link != nullptr && (longest == nullptr || link->rtt > longest->rtt)) longest = link;
  }
  return longest;
}

// A missed goal for the age of records that is under a round trip.
std::optional<Bottleneck> distance_in(const Scenario& scenario, const std::vector<Verdict>& missed) {
  for (const Pipeline& pipeline : scenario.pipelines) {
    const Link* link = longest_link_of(scenario, pipeline);
    for (const Verdict& verdict : missed) {
      const auto& [metric, equals, min, max] = verdict.expectation;
      const auto name = metric.substr(metric.rfind('.') + 1);
      const auto most = equals ? number_in(*equals) : max;
      if (link == nullptr || !metric.starts_with(pipeline.name + ".") || !most || *most >= to_seconds(link->rtt))
        continue;
      if (name == "rpo_max" || name.starts_with("latency_"))
        return Bottleneck{
            .pipeline = pipeline.name, .cause = "link", .resource = "the link " + link->name, .round_trip = link->rtt};
    }
  }
  return std::nullopt;
}

// The link without whose max_window the pipeline would carry more.
std::string link_capping(const Scenario& scenario, const PipelineEstimate& capped) {
  for (std::size_t index = 0; index < scenario.links.size(); ++index) {
    if (!scenario.links[index].max_window) continue;
    Scenario freed = scenario;
    freed.links[index].max_window.reset();
    if (estimate(freed).of(capped.name)->load_limit > 1.01 * capped.load_limit) return scenario.links[index].name;
  }
  return "";
}

Bottleneck limit_in(const Plan& plan, const Scenario& scenario, const Estimate& best) {
  Bottleneck obstacle = bottleneck_of(plan.results.front(), plan.goal, best, scenario);
  if (const PipelineEstimate* own = best.of(obstacle.pipeline); own != nullptr && !own->keeps_up()) {
    const Utilisation& binding = own->resources.front();
    return {own->name, std::string(name_of(binding.cause)), binding.resource, binding.hot_partition, binding.share};
  }
  const bool is_too_slow = std::ranges::any_of(unmet(plan.goal, plan.results.front()), [](const Verdict& verdict) {
    return std::ranges::any_of(std::array{".keeps_up", ".recovery_time", ".drain_time", ".pending", ".throughput"},
                               [&](const char* metric) { return verdict.expectation.metric.ends_with(metric); });
  });
  return is_too_slow && obstacle.share >= telling_share ? obstacle
                                                        : bottleneck_of(plan.results.front(), plan.goal, {}, scenario);
}

Bottleneck obstacle_of(const Plan& plan, Space& space, const Found& found) {
  // The strongest choice shows the limit that no setting lifts. A leaner one has others just as near.
  const Scenario* strongest = space.scenario(found.strongest);
  const Scenario scenario = strongest != nullptr ? *strongest : *space.scenario(space.as_is());
  const Estimate best = estimate(scenario);
  Bottleneck obstacle = limit_in(plan, scenario, best);
  if (!found.sacrificed.empty())
    return {.pipeline = obstacle.pipeline, .cause = "conflict", .sacrificed = found.sacrificed};
  if (const auto distance = distance_in(scenario, unmet(plan.goal, plan.results.front()))) return *distance;
  if (obstacle.cause.empty()) obstacle.cause = "unknown";
  if (const PipelineEstimate* own = best.of(obstacle.pipeline); own != nullptr && obstacle.cause == "socket_window")
    obstacle.capped_by = link_capping(scenario, *own);
  return obstacle;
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

  if (!found.moves.empty()) {
    plan.cautions.push_back(fmt::format("The closest run has a fault moved to a worker that holds a task: --set {}.",
                                        join(found.moves, " --set ")));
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
    for (std::size_t index = 0; index < planned.pipelines.size(); ++index)
      add_cautions(plan, planned.pipelines[index], scenario.pipelines[index]);
    add_fault_cautions(plan, planned, failure_of(plan.goal, with_seed(loaded, scenario.seed), trials));
  } else {
    plan.obstacle = obstacle_of(plan, space, found);
  }
  plan.simulations = trials.count();
  return plan;
}

}  // namespace mirrorlab::plan
