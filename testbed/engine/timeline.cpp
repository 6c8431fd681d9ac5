#include "testbed/engine/timeline.hpp"

namespace mirrorlab::engine {
namespace {

// What SRM last measured, which stands still while a task is stuck.
std::optional<double> measured_lag(const pipeline::Pipeline& pipeline) {
  if (!pipeline.core_config().lag_measurement) return std::nullopt;
  Count measured = 0;
  for (int task = 0; task < pipeline.tasks(); ++task) measured += pipeline.status(task).measured_lag.value_or(0);
  return static_cast<double>(measured);
}

figures::Gauges gauges_of(const Testbed& bed) {
  figures::Gauges gauges;
  for (const auto& pipeline : bed.pipelines) {
    gauges.pipelines.push_back({static_cast<double>(pipeline->largest_heap()), measured_lag(*pipeline)});
  }
  for (const auto& cluster : bed.clusters) {
    const kafka::ClusterStats& stats = cluster->stats();
    gauges.clusters.push_back({static_cast<double>(stats.under_replicated.partitions()),
                               static_cast<double>(stats.under_min_isr.partitions()),
                               static_cast<double>(stats.offline.partitions())});
  }
  return gauges;
}

}  // namespace

Timeline::Timeline(Testbed& bed) : bed_(bed), rows_(bed.scenario, [&bed](Instant /*now*/) { return gauges_of(bed); }) {}

}  // namespace mirrorlab::engine
