#include "testbed/plan/obstacle.hpp"

#include <algorithm>
#include <array>

#include "experiment/kinds.hpp"
#include "testbed/explain/subject.hpp"
#include "testbed/plan/outlook.hpp"
#include "testbed/plan/search/lengthening.hpp"

namespace mirrorlab::plan {
namespace {

// Below this share of a resource, it is not why a goal is missed.
constexpr double telling_share = 0.25;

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

// keeps_up is judged over the last quarter, which is no test of the steady state if a fault reaches into it.
bool ends_too_soon(const Plan& plan, const Scenario& scenario, const PipelineEstimate* best) {
  const auto is_on = [](const char* metric) {
    return [metric](const Verdict& verdict) { return verdict.expectation.metric.ends_with(metric); };
  };
  const auto behind = std::ranges::count_if(plan.shortfalls, is_on(".keeps_up"));
  const auto slow = std::ranges::count_if(plan.shortfalls, is_on(".recovery_time"));
  const auto end = end_of_faults(scenario, plan.results.front());
  return best != nullptr && best->keeps_up() && behind > 0 && behind + slow == std::ssize(plan.shortfalls) &&
         end > 0.75 * to_seconds(scenario.duration);
}

}  // namespace

Bottleneck obstacle_of(const Plan& plan, Space& space, const Found& found) {
  // The strongest choice shows the limit that no setting lifts. A leaner one has others just as near.
  const Scenario* strongest = space.scenario(found.strongest);
  const Scenario scenario = strongest != nullptr ? *strongest : *space.scenario(space.as_is());
  const Estimate best = estimate(scenario);
  if (const auto intake = intake_in(plan.shortfalls, best)) return *intake;
  Bottleneck obstacle = limit_in(plan, scenario, best);
  const auto is_recovery = [](const Verdict& verdict) {
    return verdict.expectation.metric.ends_with(".recovery_time");
  };
  if (scenario.faults.empty() && std::ranges::any_of(plan.shortfalls, is_recovery))
    return {.pipeline = obstacle.pipeline, .cause = "no_fault"};
  if (!found.lengthened && ends_too_soon(plan, scenario, best.of(obstacle.pipeline)))
    return {.pipeline = obstacle.pipeline, .cause = "short_run"};
  if (!found.sacrificed.empty())
    return {.pipeline = obstacle.pipeline, .cause = "conflict", .sacrificed = found.sacrificed};
  if (const auto distance = distance_in(scenario, unmet(plan.goal, plan.results.front()))) return *distance;
  if (obstacle.cause.empty()) obstacle.cause = "unknown";
  if (const PipelineEstimate* own = best.of(obstacle.pipeline); own != nullptr && obstacle.cause == "socket_window")
    obstacle.capped_by = link_capping(scenario, *own);
  return obstacle;
}

}  // namespace mirrorlab::plan
