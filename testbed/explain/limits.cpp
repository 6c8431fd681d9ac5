#include "testbed/explain/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "experiment/groups_topic.hpp"

namespace mirrorlab::explain {
namespace {

template <typename Spec>
bool has(const Scenario& scenario) {
  return std::ranges::any_of(scenario.pipelines,
                             [](const Pipeline& pipeline) { return std::holds_alternative<Spec>(pipeline.spec); });
}

// A coordinator that crashes or stops is soon replaced, if it has a replica. One that falls silent can make workers
// stop their tasks.
bool could_cost_coordinator(const MirrorSpec& mirror, const Fault& fault, std::size_t replicas) {
  if (fault.cluster != mirror.to) return false;
  if (fault.kind == FaultKind::broker_crash || fault.kind == FaultKind::broker_stop) return replicas == 1;
  const settings::GroupConfig& group = mirror.config.group;
  const Duration patience = std::min<Duration>(group.session_timeout - group.heartbeat_interval, 40s);
  return (fault.kind == FaultKind::broker_freeze || fault.kind == FaultKind::broker_isolate) &&
         fault.lasts.value_or(forever) > patience;
}

}  // namespace

std::vector<std::string> beyond_the_model(const Scenario& scenario) {
  std::vector<std::string> warnings;
  for (const Pipeline& pipeline : scenario.pipelines) {
    const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec);
    if (mirror == nullptr || !mirror->config.producer.client.is_java()) continue;
    const Cluster& target = scenario.clusters[mirror->to];
    const auto& holders = target.topics[groups_topic_of(target).value()].assignment[0];
    const int coordinator = holders[0];
    const auto fault = std::ranges::find_if(scenario.faults, [&](const Fault& one) {
      return could_cost_coordinator(*mirror, one, holders.size()) && one.member != coordinator;
    });
    if (fault == scenario.faults.end()) continue;
    warnings.push_back(fmt::format(
        "the group coordinator of '{}' is taken to start on broker {}, and fault '{}' strikes another; if it struck "
        "the "
        "coordinator, real MirrorMaker 2 could stop its tasks for minutes; try it with --set {}.coordinator={}",
        pipeline.name, coordinator + 1, fault->name, target.name, fault->member.value_or(0) + 1));
  }
  return warnings;
}

std::vector<std::string> not_modelled(const Scenario& scenario) {
  std::vector<std::string> limits{
      ("your hardware's CPU and GC costs (the defaults are from one small machine, and assumed for GC; see "
       "docs/calibrate.md)"),
      "TLS",
      "TCP slow start",
      "controller failure",
      "loss of unflushed data",
      "log recovery and plug-in scans in start-up times"};
  if (has<MirrorSpec>(scenario))
    limits.emplace_back("heartbeats (but for their commits), checkpoints and offset syncs");
  if (has<CdcSpec>(scenario)) {
    limits.emplace_back(
        "IBM CDC's internals (its bookmark and producer defaults are assumed, and its CPU costs are a mirror's)");
  }
  if (has<SparkSpec>(scenario)) {
    limits.insert(limits.end(), {"Spark's execution memory, so neither a shuffle's spill nor an OutOfMemoryError",
                                 "skewed keys in a Spark shuffle",
                                 "windows, state and the cost of checkpoints in Spark", "faults of Spark's driver"});
  }
  if (has<XdrSpec>(scenario)) {
    limits.insert(
        limits.end(),
        {"XDR's closed engine: the model is not validated against a real XDR, and its costs and throttling are assumed",
         "Aerospike's migrations, and the stale versions that a restarted node can ship",
         "deletes, shipping of single bins, and the cache of recent writes"});
  }
  return limits;
}

}  // namespace mirrorlab::explain
