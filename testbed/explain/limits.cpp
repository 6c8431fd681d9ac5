#include "testbed/explain/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mirrorlab::explain {
namespace {

template <typename Spec>
bool has(const Scenario& scenario) {
  return std::ranges::any_of(scenario.pipelines,
                             [](const Pipeline& pipeline) { return std::holds_alternative<Spec>(pipeline.spec); });
}

bool can_silence_coordinator(const Scenario& scenario, const Pipeline& pipeline, const MirrorSpec& mirror,
                             const Fault& fault) {
  if (fault.lasts.value_or(forever) < mirror.config.group.session_timeout) return false;
  if (fault.kind == FaultKind::broker_freeze || fault.kind == FaultKind::broker_isolate)
    return fault.cluster == mirror.to;
  if (fault.kind != FaultKind::link_cut) return false;
  const Link& link = scenario.links[fault.link.value_or(0)];
  return std::minmax(link.first_site, link.second_site) ==
         std::minmax(pipeline.site, scenario.clusters[mirror.to].site);
}

}  // namespace

std::vector<std::string> beyond_the_model(const Scenario& scenario) {
  std::vector<std::string> warnings;
  for (const Pipeline& pipeline : scenario.pipelines) {
    const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec);
    if (mirror == nullptr || !mirror->config.producer.client.is_java()) continue;
    const auto fault = std::ranges::find_if(
        scenario.faults, [&](const Fault& one) { return can_silence_coordinator(scenario, pipeline, *mirror, one); });
    if (fault == scenario.faults.end()) continue;
    warnings.push_back(fmt::format(
        "fault '{}' can cut '{}' off from its group coordinator for longer than session.timeout.ms, which is not "
        "modelled: real MirrorMaker 2 may then stop its tasks, idle for scheduled.rebalance.max.delay.ms, and resend "
        "from its last commit",
        fault->name, pipeline.name));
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
  if (has<MirrorSpec>(scenario)) {
    limits.insert(limits.end(), {"workers losing their group coordinator", "heartbeats, checkpoints and offset syncs"});
  }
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
