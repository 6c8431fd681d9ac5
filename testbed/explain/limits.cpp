#include "testbed/explain/limits.hpp"

#include <algorithm>

namespace mirrorlab::explain {
namespace {

template <typename Spec>
bool has(const Scenario& scenario) {
  return std::ranges::any_of(scenario.pipelines,
                             [](const Pipeline& pipeline) { return std::holds_alternative<Spec>(pipeline.spec); });
}

}  // namespace

std::vector<std::string> not_modelled(const Scenario& scenario) {
  std::vector<std::string> limits{
      "your hardware's CPU and GC costs (the defaults are from one small machine, and assumed for GC; see "
      "docs/calibrate.md)",
      "TLS",
      "TCP slow start",
      "controller failure",
      "loss of unflushed data",
      "start-up time of brokers and workers"};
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
