#include "testbed/plan/search/goal.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "experiment/kinds.hpp"
#include "testbed/plan/estimate.hpp"

namespace mirrorlab::plan {
namespace {

constexpr double doubtful_load_limit = 0.9;  // Of what keeping up needs.
constexpr double least_throughput = 0.95;    // Of what is offered.

const Value yes{true};
const Value nothing{std::int64_t{0}};

bool is(const Value* value, const Value& wanted) { return value != nullptr && *value == wanted; }

// The least that any load writes from `from` on, as a share of its most.
double lull_of(const Scenario& scenario, Instant from) {
  double lull = 1;
  for (const Load& load : scenario.loads) {
    double most = 0;
    double least = 0;
    for (const RateStep& step : load.steps) {
      if (step.at >= Instant{scenario.duration}) break;
      most = std::max(most, step.records_per_second);
      least = step.at <= from ? step.records_per_second : std::min(least, step.records_per_second);
    }
    if (most > 0) lull = std::min(lull, least / most);
  }
  return lull;
}

}  // namespace

const Expectation* expectation_on(const Goal& goal, const Pipeline& pipeline, const char* metric) {
  const auto found = std::ranges::find(goal, pipeline.name + "." + metric, &Expectation::metric);
  return found == goal.end() ? nullptr : &*found;
}

std::optional<double> most_allowed(const Expectation* expectation) {
  if (expectation == nullptr) return std::nullopt;
  return expectation->equals ? number_in(*expectation->equals) : expectation->max;
}

const Value* metric_of(const Result& result, const std::string& owner, std::string_view name) {
  return find_field(result.metrics, owner + "." + std::string(name));
}

Goal goal_of(const Scenario& scenario, const Result& before, bool may_lose) {
  Goal goal = scenario.expectations;
  for (const Pipeline& pipeline : scenario.pipelines) {
    if (scenario.expectations.empty()) goal.push_back({pipeline.name + ".keeps_up", yes});
    const auto* producer = producer_of(pipeline);
    const bool is_safe = !may_lose && is(metric_of(before, pipeline.name, "lost"), nothing) &&
                         (producer == nullptr || producer->acks == settings::Acks::all);
    if (scenario.expectations.empty() || (is_safe && expectation_on(goal, pipeline, "lost") == nullptr))
      goal.push_back({pipeline.name + ".lost", nothing});
  }
  return goal;
}

Goal goal_at_any_load(const Scenario& scenario, Goal goal, const Result& planned) {
  std::erase_if(goal, [](const Expectation& expectation) {
    return std::ranges::any_of(std::array{".produced", ".delivered", ".offered", ".throughput"},
                               [&](const char* metric) { return expectation.metric.ends_with(metric); });
  });
  for (const Pipeline& pipeline : scenario.pipelines) {
    if (is(metric_of(planned, pipeline.name, "keeps_up"), yes) && expectation_on(goal, pipeline, "keeps_up") == nullptr)
      goal.push_back({pipeline.name + ".keeps_up", yes});
  }
  // A source that turns its writers away spares the pipelines, but that is no success.
  for (const Cluster& cluster : scenario.clusters) {
    if (is(metric_of(planned, cluster.name, "unwritten"), nothing))
      goal.push_back({cluster.name + ".unwritten", nothing});
  }
  return goal;
}

std::vector<Verdict> unmet(const Goal& goal, const Result& result) {
  auto verdicts = judge(goal, result);
  std::erase_if(verdicts, [](const Verdict& verdict) { return verdict.met; });
  return verdicts;
}

std::vector<Verdict> doubts(const Goal& goal, ScenarioSource source, const Result& result) {
  const Scenario scenario = read_scenario(source);
  const auto limits = load_limits(scenario);
  const double needed = lull_of(scenario, Instant{scenario.duration - scenario.duration / 4});
  Goal implied;
  for (std::size_t index = 0; index < limits.size(); ++index) {
    const Pipeline& pipeline = scenario.pipelines[index];
    const Expectation* keeps_up = expectation_on(goal, pipeline, "keeps_up");
    const Value* offered = metric_of(result, pipeline.name, "offered");
    if (keeps_up == nullptr || keeps_up->equals != yes || !is(metric_of(result, pipeline.name, "keeps_up"), yes))
      continue;
    if (offered == nullptr || limits[index] >= doubtful_load_limit * needed) continue;
    implied.push_back(
        {.metric = pipeline.name + ".throughput", .min = least_throughput * number_in(*offered).value_or(0)});
  }
  return unmet(implied, result);
}

std::vector<Verdict> turned_away(ScenarioSource source, const Result& result) {
  const Scenario scenario = read_scenario(source);
  const double lull = lull_of(scenario, {});
  Goal implied;
  for (const PipelineEstimate& one : estimate(scenario).pipelines) {
    if (one.intake && one.intake->share * lull > 1)
      implied.push_back({.metric = one.name + ".offered", .min = least_throughput * lull * one.written});
  }
  return unmet(implied, result);
}

std::vector<Verdict> shortfalls(const Goal& goal, const ScenarioSource& source, const Result& result) {
  auto verdicts = unmet(goal, result);
  if (verdicts.empty()) verdicts = doubts(goal, source, result);
  return verdicts.empty() ? turned_away(source, result) : verdicts;
}

double miss(const std::vector<Verdict>& shortfalls) {
  double sum = 0;
  for (const auto& [expectation, actual, met] : shortfalls) {
    const auto value = number_in(actual);
    auto wanted = most_allowed(&expectation);
    if (expectation.min && value < expectation.min) wanted = expectation.min;
    sum += 1 + (value && wanted ? std::abs(*value - *wanted) / (std::abs(*value) + std::abs(*wanted) + 1e-9) : 1);
  }
  return sum;
}

std::vector<double> least_load_limits(const Scenario& scenario, const Goal& goal) {
  const double duration = to_seconds(scenario.duration);
  // The estimate takes links as they are at the end, which says little of the whole run if one changes.
  const bool links_change = std::ranges::count(scenario.faults, FaultKind::link_degrade, &Fault::kind) > 0;
  const double throughout = links_change ? 0 : lull_of(scenario, {});
  std::vector<double> limits;
  for (const Pipeline& pipeline : scenario.pipelines) {
    const auto expects = [&](const char* metric, const Value& wanted) {
      const Expectation* expectation = expectation_on(goal, pipeline, metric);
      return expectation != nullptr && expectation->equals == wanted;
    };
    const auto most = [&](const char* metric) { return most_allowed(expectation_on(goal, pipeline, metric)); };
    double& limit = limits.emplace_back();
    if (expects("keeps_up", yes) || expects("bottleneck", std::string("none")))
      limit = lull_of(scenario, Instant{scenario.duration - scenario.duration / 4});
    if (const auto age = most("rpo_max")) limit = std::max(limit, throughout * (1 - *age / duration));
    const auto overtime = most("drain_time")                          ? most("drain_time")
                          : most("pending") == 0 && most("lost") == 0 ? std::optional(to_seconds(scenario.drain))
                                                                      : std::nullopt;
    if (overtime) limit = std::max(limit, throughout * duration / (duration + *overtime));
  }
  return limits;
}

}  // namespace mirrorlab::plan
