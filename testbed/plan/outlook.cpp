#include "testbed/plan/outlook.hpp"

#include <algorithm>
#include <cmath>

#include "testbed/budget/spelling.hpp"
#include "testbed/plan/search/knob.hpp"
#include "testbed/plan/search/placement.hpp"

namespace mirrorlab::plan {
namespace {

constexpr int most_points = 48;
constexpr int most_loads_tried = 6;
constexpr int most_loads_tried_blindly = 12;
constexpr double close_enough = 1.15;  // From a load that works to one that fails.
constexpr double across = 1.13;        // From just under the estimate to just over it.
constexpr double highest_load = 1000;

std::vector<Scaling::Point> curve_of(Scenario scenario, std::size_t index, const Scaling& scaling) {
  std::vector<int> counts{scaling.tasks, scaling.rule.tasks};
  const int most = std::min(scaling.partitions, std::max({most_points, 2 * scaling.tasks, scaling.rule.tasks}));
  for (int point = 0; point < most_points; ++point) counts.push_back(1 + point * (most - 1) / (most_points - 1));
  std::ranges::sort(counts);
  counts.erase(std::ranges::unique(counts).begin(), counts.end());

  std::vector<Scaling::Point> curve;
  for (const int tasks : counts) {
    std::get<MirrorSpec>(scenario.pipelines[index].spec).config.max_tasks = tasks;
    const PipelineEstimate one = *estimate(scenario).of(scaling.pipeline);
    curve.push_back({tasks, one.throughput, one.offered > 0 ? one.offered * one.load_limit : 0});
  }
  return curve;
}

std::string word_in(const Value* value) {
  const auto* word = value != nullptr ? std::get_if<std::string>(value) : nullptr;
  return word != nullptr && *word != "none" ? *word : "";
}

Bottleneck limited_by(const PipelineEstimate& pipeline, const Utilisation& used) {
  return {pipeline.name, std::string(name_of(used.cause)), used.resource, used.hot_partition, used.share};
}

// To a load_factor that a user can type.
double rounded(double multiple) {
  const double scale = multiple < 3 ? 100 : multiple < 30 ? 10 : 1;
  return std::round(multiple * scale) / scale;
}

}  // namespace

std::vector<Scaling> scalings_of(const ScenarioSource& planned, const Scenario& as_it_stands, const Goal& goal,
                                 Trials& trials) {
  ScenarioSource source = planned;
  const Scenario scenario = read_scenario(source);
  const Estimate now = estimate(scenario);
  std::vector<Scaling> scalings;
  for (std::size_t index = 0; index < scenario.pipelines.size(); ++index) {
    const Pipeline& pipeline = scenario.pipelines[index];
    if (!std::holds_alternative<MirrorSpec>(pipeline.spec)) continue;
    const PipelineEstimate& own = *now.of(pipeline.name);
    Scaling scaling{pipeline.name, own.tasks, own.partitions, own.offered};
    RuleOfThumb& rule = scaling.rule;
    rule = {pipeline.workers, pipeline.host.cores,
            static_cast<int>(std::min<Count>(Count{pipeline.workers} * pipeline.host.cores, own.partitions))};
    scaling.curve = curve_of(scenario, index, scaling);

    ScenarioSource by_rule = planned;
    if (rule.tasks != own.tasks) {
      by_rule.overrides.push_back(budget::path_to(pipeline.name, "tasks=" + std::to_string(rule.tasks)));
      // The plan's heap was sized for the plan's tasks.
      const Bytes heap = std::max(pipeline.host.heap, as_it_stands.pipelines[index].host.heap);
      by_rule.overrides.push_back(budget::path_to(pipeline.name, "host.heap=" + size_text(heap)));
    }
    rule.unmet = failure_of(goal, by_rule, trials).shortfalls;
    scalings.push_back(std::move(scaling));
  }
  return scalings;
}

std::optional<LoadLimit> load_limit_of(const ScenarioSource& planned, const Goal& goal, Trials& trials) {
  ScenarioSource source = planned;
  const Scenario scenario = read_scenario(source);
  const Estimate now = estimate(scenario);
  const Goal at_any_load = goal_at_any_load(scenario, goal, trials.result_of(planned));
  const auto falls_behind = [&](const Pipeline& pipeline) {
    const Value* keeps_up = metric_of(trials.result_of(planned), pipeline.name, "keeps_up");
    return keeps_up != nullptr && *keeps_up == Value{false};
  };
  if (std::ranges::any_of(scenario.pipelines, falls_behind) ||
      !doubts(at_any_load, planned, trials.result_of(planned)).empty()) {
    return std::nullopt;
  }

  LoadLimit limit;
  for (const PipelineEstimate& pipeline : now.pipelines) {
    const auto consider = [&](double multiple, const Utilisation& binding) {
      if (!(multiple < limit.estimated.value_or(highest_load))) return;
      limit.estimated = multiple;
      limit.next = limited_by(pipeline, binding);
    };
    consider(pipeline.load_limit, pipeline.resources.front());
    if (pipeline.intake) consider(1 / pipeline.intake->share, *pipeline.intake);
  }
  // If the estimate proves wrong, it goes on by doubling or halving.
  double load = std::max(limit.estimated.value_or(2) * 0.94, 1.06);
  const int most = limit.estimated ? most_loads_tried : most_loads_tried_blindly;
  for (int tried = 0; tried < most && load <= highest_load; ++tried) {
    load = rounded(load);
    const ScenarioSource raised = with_headroom(planned, load - 1);
    Failure failure;
    try {
      if (tried == 0 && limit.estimated) trials.prepare({raised, with_headroom(planned, rounded(load * across) - 1)});
      failure = failure_of(at_any_load, raised, trials);
    } catch (const InputError&) {
      break;  // More than a scenario may have.
    }
    if (failure.shortfalls.empty()) {
      limit.works_at = load;
    } else {
      limit.fails_at = load;
      limit.unmet = std::move(failure.shortfalls);
      limit.next = bottleneck_of(trials.result_of(with_moves(raised, failure.moves)), at_any_load, now, scenario);
      if (const auto intake = intake_in(limit.unmet, now, load)) limit.next = *intake;
    }
    if (limit.fails_at && *limit.fails_at <= close_enough * limit.works_at) break;
    load = limit.fails_at ? std::sqrt(limit.works_at * *limit.fails_at)
                          : load * (tried == 0 && limit.estimated ? across : 2);
    if (tried == 0 && limit.fails_at && limit.estimated) load = std::max(load, *limit.fails_at / across);
  }
  return limit;
}

std::optional<Bottleneck> intake_in(const std::vector<Verdict>& shortfalls, const Estimate& estimate, double load) {
  for (const PipelineEstimate& one : estimate.pipelines) {
    const auto is_its_offer = [&](const Verdict& verdict) {
      return verdict.expectation.metric == one.name + ".offered";
    };
    if (one.intake && one.intake->share * load > 1 && std::ranges::any_of(shortfalls, is_its_offer))
      return limited_by(one, *one.intake);
  }
  return std::nullopt;
}

Bottleneck bottleneck_of(const Result& result, const Goal& goal, const Estimate& estimate, const Scenario& scenario) {
  const auto missed = unmet(goal, result);
  const std::string metric = missed.empty() ? "" : missed.front().expectation.metric;
  const auto named =
      std::ranges::find_if(scenario.pipelines, [&](const Pipeline& one) { return metric.starts_with(one.name + "."); });
  Bottleneck bottleneck{.pipeline = (named != scenario.pipelines.end() ? *named : scenario.pipelines.front()).name};
  const auto word = [&](const char* name) { return word_in(metric_of(result, bottleneck.pipeline, name)); };
  bottleneck.cause = word("bottleneck");
  if (!word("first_failure_cause").empty()) bottleneck.cause = word("first_failure_cause");

  if (const PipelineEstimate* own = estimate.of(bottleneck.pipeline)) {
    // One that keeps up but is too slow to recover has the same limit as one that does not.
    const auto resource = bottleneck.cause.empty()
                              ? own->resources.begin()
                              : std::ranges::find(own->resources, bottleneck.cause,
                                                  [](const Utilisation& one) { return name_of(one.cause); });
    if (resource != own->resources.end()) return limited_by(*own, *resource);
  }
  return bottleneck;
}

}  // namespace mirrorlab::plan
