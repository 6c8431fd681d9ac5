#include "testbed/figures/planned_moves.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "experiment/kinds.hpp"

namespace mirrorlab::figures {
namespace {

bool moves_leaders(const Fault& fault) {
  return fault.kind == FaultKind::leader_change || fault.kind == FaultKind::broker_stop ||
         fault.kind == FaultKind::rolling_restart;
}

bool has_followers(const Topic& topic) { return !topic.internal && topic.assignment.front().size() > 1; }

// docs/fidelity.md has the live runs.
Duration longest_stall(const settings::BrokerConfig& config) {
  const int backoffs = config.version >= Version{4, 0} ? 2 : 1;
  return backoffs * config.replica_fetch_backoff + 2 * config.replica_fetch_wait_max;
}

}  // namespace

void warn_of_planned_moves(Result& result, const Scenario& scenario) {
  for (const Pipeline& pipeline : scenario.pipelines) {
    const auto target = target_cluster(pipeline);
    if (!target || producer_of(pipeline)->acks != settings::Acks::all) continue;
    const Cluster& cluster = scenario.clusters[*target];
    const auto fault = std::ranges::find_if(
        scenario.faults, [&](const Fault& one) { return one.cluster == target && moves_leaders(one); });
    if (fault == scenario.faults.end() || std::ranges::none_of(cluster.topics, has_followers)) continue;
    const Duration longest = longest_stall(cluster.config);
    const Value* rpo = find_field(result.metrics, pipeline.name + ".rpo_max");
    if (rpo == nullptr || number_in(*rpo) >= to_seconds(longest)) continue;
    result.warnings.push_back(
        fmt::format("the rpo_max of {} is one draw of a race among brokers. On real Kafka, fault '{}' can stall it "
                    "for up to about {}; allow for that",
                    pipeline.name, fault->name, format_duration(longest)));
  }
}

}  // namespace mirrorlab::figures
